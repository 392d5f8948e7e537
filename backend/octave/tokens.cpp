#include "backend/octave/tokens.h"

#include <QSet>

namespace bd::octave {
namespace {

bool isDigit(char character)
{
    return character >= '0' && character <= '9';
}

bool isWordCharacter(char character)
{
    return isDigit(character) || character == '_' || (character >= 'a' && character <= 'z') ||
           (character >= 'A' && character <= 'Z');
}

bool isOneOf(char character, const char* characters)
{
    return QByteArrayView(characters).contains(character);
}

QSet<QByteArray> makeWordSet(const char* words)
{
    const QByteArrayList list = QByteArray(words).split(' ');
    return {list.begin(), list.end()};
}

class Lexer {
public:
    explicit Lexer(const QByteArray& source) : m_source(source) {}

    Tokens run()
    {
        while (skipWhitespace(), m_position < m_source.size())
            readToken();
        addToken(Token::EndOfFile, 0);
        return std::move(m_tokens);
    }

private:
    // Whitespace separates elements only in a Matrix.
    enum Nesting { Matrix, Index, Parameters };

    [[nodiscard]] char peek(qsizetype offset = 0) const
    {
        return m_position + offset < m_source.size() ? m_source[m_position + offset] : '\n';
    }
    [[nodiscard]] bool lookingAt(QByteArrayView text, qsizetype offset = 0) const
    {
        return QByteArrayView(m_source)
            .sliced(std::min(m_position + offset, m_source.size()))
            .startsWith(text);
    }
    [[nodiscard]] bool isInMatrix() const { return !m_nesting.empty() && m_nesting.back() == Matrix; }
    [[nodiscard]] qsizetype findLineEnd(qsizetype from) const
    {
        const qsizetype end = m_source.indexOf('\n', from);
        return end < 0 ? m_source.size() : end;
    }
    void skipLine()
    {
        m_position = std::min(findLineEnd(m_position) + 1, m_source.size());
        ++m_line;
    }

    // Comment lines are skipped with their newlines, since they may occur inside a continued statement.
    void skipCommentLines()
    {
        for (int depth = 0; m_position < m_source.size(); skipLine()) {
            const QByteArrayView line =
                QByteArrayView(m_source).sliced(m_position, findLineEnd(m_position) - m_position).trimmed();
            const bool isComment = !line.isEmpty() && isOneOf(line[0], "%#");
            if (isComment && line.size() == 2)
                depth += line[1] == '{' ? 1 : line[1] == '}' && depth > 0 ? -1 : 0;
            if (!isComment && depth == 0)
                return;
        }
    }

    void skipWhitespace()
    {
        const qsizetype start = m_position;
        while (m_position < m_source.size()) {
            if (m_position == 0 || m_source[m_position - 1] == '\n')
                skipCommentLines();
            if (lookingAt("...") || (peek() == '\n' && !m_nesting.empty() && !isInMatrix()))
                skipLine();
            else if (isOneOf(peek(), "%#"))
                m_position = findLineEnd(m_position);
            else if (isOneOf(peek(), " \t\f\v"))
                ++m_position;
            else
                break;
        }
        m_followsWhitespace = m_position > start;
    }

    void addToken(Token::Kind kind, qsizetype size, bool endsValue = false)
    {
        Token& token =
            m_tokens.emplace_back(kind, m_source.mid(m_position, size), m_position, m_line, m_startsElement);
        m_line += int(token.text.count('\n'));
        m_position += token.text.size();
        m_followsValue = endsValue;
        m_startsStatement = kind == Token::Break;
    }

    [[nodiscard]] bool isValueNext() const
    {
        if (isOneOf(peek(), "+-"))
            return !isOneOf(peek(1), " \t=");
        if (isOneOf(peek(), "~!"))
            return peek(1) != '=';
        return isWordCharacter(peek()) || isOneOf(peek(), "'\"([{@") || (peek() == '.' && isDigit(peek(1)));
    }

    void readToken()
    {
        m_startsElement = isInMatrix() && m_followsValue && m_followsWhitespace && isValueNext();
        m_followsValue &= !m_startsElement;
        if (isDigit(peek()) || (peek() == '.' && isDigit(peek(1))))
            addToken(Token::Literal, measureNumber(), true);
        else if (isWordCharacter(peek()))
            readWord();
        else if (peek() == '"' || (peek() == '\'' && !m_followsValue))
            addToken(Token::Literal, measureString(0), true);
        else if (isOneOf(peek(), "\n;,"))
            addToken(m_nesting.empty() ? Token::Break : Token::Operator, 1);
        else if (peek() == '!' && m_startsStatement)
            addToken(Token::CommandArguments, findLineEnd(m_position) - m_position); // MATLAB's shell escape
        else if (isOneOf(peek(), "([{}])"))
            readBracket();
        else
            readOperator();
    }

    [[nodiscard]] qsizetype measureNumber() const
    {
        const bool isHex = lookingAt("0x") || lookingAt("0X");
        qsizetype size = 0;
        while (isWordCharacter(peek(size)) || (peek(size) == '.' && !isOneOf(peek(size + 1), "*/\\^'.")) ||
               (isOneOf(peek(size), "+-") && !isHex && isOneOf(peek(size - 1), "eEdD")))
            ++size;
        return size;
    }

    [[nodiscard]] qsizetype measureString(qsizetype from) const
    {
        const char quote = peek(from);
        for (qsizetype offset = from + 1; peek(offset) != '\n'; ++offset) {
            if ((quote == '"' && peek(offset) == '\\') ||
                (peek(offset) == quote && peek(offset + 1) == quote))
                ++offset;
            else if (peek(offset) == quote)
                return offset + 1 - from;
        }
        throw RewriteError{m_line, tr("A string has no closing quote.")};
    }

    void readWord()
    {
        static const QSet<QByteArray> beforeStatement =
            makeWordSet("else try otherwise do unwind_protect unwind_protect_cleanup");
        static const QSet<QByteArray> keywords =
            beforeStatement +
            makeWordSet(
                "if elseif for parfor while until switch case catch function spmd break continue return "
                "global persistent classdef end endif endfor endparfor endwhile endswitch end_try_catch "
                "end_unwind_protect endfunction endspmd");
        qsizetype size = 0;
        while (isWordCharacter(peek(size)))
            ++size;
        const QByteArray word = m_source.mid(m_position, size);
        if (m_nesting.empty() && keywords.contains(word) && (m_tokens.empty() || !m_tokens.back().is("."))) {
            addToken(Token::Keyword, size);
            m_startsStatement = beforeStatement.contains(word);
            return;
        }
        static const QSet<QByteArray> constants = makeWordSet("e pi I i J j Inf inf NaN nan");
        const bool mayBeCommand = m_startsStatement && !constants.contains(word);
        addToken(Token::Name, size, true);
        if (mayBeCommand && areCommandArgumentsNext())
            addToken(Token::CommandArguments, measureCommandArguments());
    }

    // "a -b" is a command, and "a - b" is not.
    [[nodiscard]] bool areCommandArgumentsNext() const
    {
        qsizetype offset = 0;
        while (isOneOf(peek(offset), " \t"))
            ++offset;
        if (offset == 0 || isOneOf(peek(offset), "=({\n;,%#") || lookingAt("...", offset))
            return false;
        const qsizetype start = offset;
        while (isOneOf(peek(offset), "+-*/\\^<>&|~!.:="))
            ++offset;
        if (isOneOf(peek(offset), "\n;,")) // as in "cd ..", which would be an incomplete expression
            return !lookingAt("++", start) && !lookingAt("--", start) && !lookingAt(".'", start);
        return offset == start ||
               (!isOneOf(peek(offset), " \t") && peek(offset - 1) != '=' && !lookingAt("...", offset - 3));
    }

    [[nodiscard]] qsizetype measureCommandArguments() const
    {
        qsizetype size = 0;
        for (int depth = 0; !isOneOf(peek(size), depth > 0 ? "\n;%#" : "\n;,%#"); ++size) {
            depth += isOneOf(peek(size), "([{") - isOneOf(peek(size), ")]}");
            if (isOneOf(peek(size), "'\"") && depth == 0)
                size += measureString(size) - 1;
            else if (lookingAt("...", size))
                size = findLineEnd(m_position + size) - m_position;
        }
        return size;
    }

    void readBracket()
    {
        if (isOneOf(peek(), "([{")) {
            const bool isLiteral = peek() == '[' || (peek() == '{' && !m_followsValue);
            m_nesting.push_back(isLiteral                                      ? Matrix
                                : !m_tokens.empty() && m_tokens.back().is("@") ? Parameters
                                                                               : Index);
            return addToken(Token::Operator, 1);
        }
        if (m_nesting.empty())
            throw RewriteError{m_line, tr("“%1” has no matching opening bracket.").arg(peek())};
        addToken(Token::Operator, 1, m_nesting.back() != Parameters);
        m_nesting.pop_back();
    }

    void readOperator()
    {
        static const QByteArrayList multiCharacterOperators =
            QByteArray(
                ".** .*= ./= .\\= .^= .' .* ./ .\\ .^ ** == ~= != <= >= && || += -= *= /= \\= ^= |= &=")
                .split(' ');
        const auto found = std::ranges::find_if(
            multiCharacterOperators, [this](const QByteArray& candidate) { return lookingAt(candidate); });
        // In "a++b" and "a--b", the second character is a unary sign.
        qsizetype after = 2;
        while (isOneOf(peek(after), " \t"))
            ++after;
        const bool isIncrement =
            (lookingAt("++") || lookingAt("--")) &&
            (m_followsValue ? isOneOf(peek(after), "\n;,)]}%#<>=&|*/") : !m_startsElement);
        addToken(Token::Operator,
                 isIncrement                              ? 2
                 : found == multiCharacterOperators.end() ? 1
                                                          : found->size(),
                 lookingAt("'") || lookingAt(".'") || (isIncrement && m_followsValue));
    }

    const QByteArray& m_source;
    qsizetype m_position = 0;
    int m_line = 1;
    Tokens m_tokens;
    std::vector<Nesting> m_nesting;
    bool m_startsStatement = true;
    bool m_startsElement = false;
    bool m_followsValue = false;
    bool m_followsWhitespace = false;
};

} // namespace

Tokens tokenize(const QByteArray& source)
{
    return Lexer(source).run();
}

} // namespace bd::octave
