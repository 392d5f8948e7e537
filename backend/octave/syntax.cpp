#include "backend/octave/syntax.h"

#include <QMap>
#include <QScopeGuard>

namespace bd::octave {
namespace {

constexpr int maxNestingDepth = 200;

// Ordered from the lowest precedence to the highest.
const QList<QByteArrayList>& binaryOperators()
{
    static const QList<QByteArrayList> levels{{"||"},
                                              {"&&"},
                                              {"|"},
                                              {"&"},
                                              {"<", "<=", ">", ">=", "==", "~=", "!="},
                                              {":"},
                                              {"+", "-"},
                                              {"*", "/", "\\", ".*", "./", ".\\"},
                                              {"^", ".^", "**", ".**"}};
    return levels;
}

// The keywords that open a block, each with those that start its further clauses.
const QMap<QByteArray, QByteArrayList>& blockKeywords()
{
    static const QMap<QByteArray, QByteArrayList> blocks{{"if", {"elseif", "else"}},
                                                         {"switch", {"case", "otherwise"}},
                                                         {"try", {"catch"}},
                                                         {"unwind_protect", {"unwind_protect_cleanup"}},
                                                         {"for", {}},
                                                         {"parfor", {}},
                                                         {"while", {}},
                                                         {"spmd", {}}};
    return blocks;
}

bool isEnd(const Token& token)
{
    return token.kind == Token::Keyword && token.text.startsWith("end");
}

class Parser {
public:
    explicit Parser(Tokens tokens) { m_program.tokens = std::move(tokens); }

    Program run()
    {
        int unclosedCount = 0;
        for (m_position = 0; peek().kind != Token::EndOfFile; ++m_position)
            unclosedCount += (peek().kind == Token::Keyword && blockKeywords().contains(peek().text)) +
                             startsArguments() - isEnd(peek());
        m_program.functionsHaveEnds = unclosedCount < 0;
        m_position = 0;
        m_program.statements = parseStatements(true);
        if (peek().kind != Token::EndOfFile)
            throwUnexpectedToken();
        return std::move(m_program);
    }

private:
    [[nodiscard]] const Token& peek(int offset = 0) const
    {
        return m_program.token(std::min(m_position + offset, int(m_program.tokens.size()) - 1));
    }
    // In [a -b], the token after the space starts another element.
    [[nodiscard]] bool continuesWith(const char* text) const
    {
        return peek().is(text) && !peek().startsElement;
    }
    [[nodiscard]] bool endsStatement() const
    {
        return peek().kind == Token::Break || peek().kind == Token::Keyword ||
               peek().kind == Token::EndOfFile;
    }
    bool accept(const char* text)
    {
        const bool matches = peek().is(text);
        m_position += matches;
        return matches;
    }
    void expect(const char* text)
    {
        if (!accept(text))
            throwUnexpectedToken();
    }
    [[noreturn]] void throwUnexpectedToken() const
    {
        throw RewriteError{
            peek().line, peek().kind == Token::EndOfFile ? tr("The file ends inside a block or bracket.")
                         : peek().text == "\n"
                             ? tr("Unexpected end of line.")
                             : tr("“%1” is not expected here.").arg(QString::fromUtf8(peek().text.left(40)))};
    }
    [[nodiscard]] auto enterNestingLevel()
    {
        if (++m_depth > maxNestingDepth)
            throw RewriteError{peek().line,
                               tr("It is nested deeper than the limit of %1 levels.").arg(maxNestingDepth)};
        return qScopeGuard([this] { --m_depth; });
    }
    [[nodiscard]] Expression makeExpression(int first, Expression::Kind kind,
                                            std::vector<Expression> parts = {}) const
    {
        return {{first, m_position - 1}, kind, std::move(parts)};
    }
    // An initializer list would copy `part`.
    static std::vector<Expression> makeSingletonList(Expression part)
    {
        std::vector<Expression> parts;
        parts.push_back(std::move(part));
        return parts;
    }
    Expression consumeToken(Expression::Kind kind)
    {
        ++m_position;
        return makeExpression(m_position - 1, kind);
    }

    // Detects MATLAB's `arguments` block, which validates a function's parameters.
    [[nodiscard]] bool startsArguments() const
    {
        return peek().kind == Token::Name && peek().text == "arguments" && m_position > 0 &&
               peek(-1).kind == Token::Break &&
               (peek(1).text == "\n" || (peek(1).is("(") && peek(4).text == "\n"));
    }

    Statements parseStatements(bool isWholeFile = false)
    {
        const auto guard = enterNestingLevel();
        Statements result;
        while (peek().kind != Token::EndOfFile) {
            const QByteArray keyword = peek().kind == Token::Keyword ? peek().text : QByteArray();
            if (peek().kind == Token::Break) {
                ++m_position;
            } else if (startsArguments()) {
                while (peek().kind != Token::EndOfFile && !accept("end") && !accept("endarguments"))
                    ++m_position;
            } else if (keyword == "function"
                           ? isWholeFile || m_program.functionsHaveEnds
                           : keyword.isEmpty() || blockKeywords().contains(keyword) ||
                                 QByteArrayList{"do", "break", "continue", "return", "global", "persistent"}
                                     .contains(keyword)) {
                result.push_back(parseStatement(keyword));
            } else {
                break;
            }
        }
        return result;
    }

    Statement parseStatement(const QByteArray& keyword)
    {
        Statement result{{m_position, m_position}, keyword, {}};
        result.clauses.push_back(parseClause(keyword));
        if (keyword == "function" || keyword == "do" || blockKeywords().contains(keyword)) {
            result.clauses.back().body = parseStatements();
            while (peek().kind == Token::Keyword && blockKeywords().value(keyword).contains(peek().text)) {
                result.clauses.push_back(parseClause(peek().text));
                result.clauses.back().body = parseStatements();
            }
            if (keyword == "do" && peek().is("until"))
                result.clauses.push_back(parseClause("until"));
            else if (keyword != "function" || m_program.functionsHaveEnds)
                isEnd(peek()) ? void(++m_position) : throwUnexpectedToken();
        } else if (!endsStatement()) {
            throwUnexpectedToken();
        }
        result.last = m_position - 1;
        return result;
    }

    Clause parseClause(const QByteArray& keyword)
    {
        Clause result{{m_position, m_position}, {}, {}};
        m_position += !keyword.isEmpty();
        if (keyword.isEmpty() &&
            (peek().kind == Token::CommandArguments || peek(1).kind == Token::CommandArguments)) {
            result.heading = makeSingletonList(consumeToken(
                peek().kind == Token::CommandArguments ? Expression::Literal : Expression::Name));
            m_position += peek().kind == Token::CommandArguments;
        } else if (QByteArrayList{"", "if", "elseif", "while", "until", "switch", "case"}.contains(keyword)) {
            result.heading = makeSingletonList(parseExpression());
        } else if (keyword == "for" || keyword == "parfor") {
            result.heading = parseLoopHeading();
        } else if (keyword == "function") {
            result.heading = parseFunctionHeading();
        } else if (keyword == "catch" && peek().kind == Token::Name &&
                   (peek(1).kind == Token::Break || peek(1).kind == Token::Name)) {
            result.heading = makeSingletonList(consumeToken(Expression::Name));
        } else if (keyword == "spmd" && accept("(")) {
            result.heading = parseList(")");
        }
        while ((keyword == "global" || keyword == "persistent") && !endsStatement())
            result.heading.push_back(parseExpression());
        result.last = m_position - 1;
        return result;
    }

    std::vector<Expression> parseLoopHeading()
    {
        const bool hasParentheses = accept("(");
        std::vector<Expression> parts = makeSingletonList(parseAccess());
        expect("=");
        parts.push_back(parseExpression());
        if (hasParentheses && accept(","))
            parts.push_back(parseExpression());
        if (hasParentheses)
            expect(")");
        return parts;
    }

    std::vector<Expression> parseFunctionHeading()
    {
        std::vector<Expression> names;
        const auto parseNames = [&](const char* closing) {
            for (Expression& part : parseList(closing))
                names.push_back(std::move(part.kind == Expression::Assignment ? part.parts[0] : part));
        };
        if (accept("["))
            parseNames("]");
        else if (peek(1).is("="))
            names.push_back(consumeToken(Expression::Name));
        accept("=");
        if (peek().kind != Token::Name && peek().kind != Token::Keyword)
            throwUnexpectedToken();
        names.insert(names.begin(), consumeToken(Expression::Name));
        while (accept(".") && !endsStatement())
            ++m_position;
        if (accept("("))
            parseNames(")");
        return names;
    }

    Expression parseExpression()
    {
        static const QByteArrayList assignmentOperators =
            QByteArray("= += -= *= /= \\= ^= |= &= .*= ./= .\\= .^=").split(' ');
        const auto guard = enterNestingLevel();
        const int first = m_position;
        Expression left = parseChain(0);
        if (peek().kind != Token::Operator || !assignmentOperators.contains(peek().text))
            return left;
        ++m_position;
        std::vector<Expression> parts = makeSingletonList(std::move(left));
        parts.push_back(parseExpression());
        return makeExpression(first, Expression::Assignment, std::move(parts));
    }

    Expression parseChain(qsizetype level)
    {
        if (level == binaryOperators().size())
            return parseUnary();
        const int first = m_position;
        Expression left = parseChain(level + 1);
        const auto hasNextOperator = [&] {
            return peek().kind == Token::Operator && !peek().startsElement &&
                   binaryOperators()[level].contains(peek().text);
        };
        if (!hasNextOperator())
            return left;
        std::vector<Expression> operands = makeSingletonList(std::move(left));
        while (hasNextOperator()) {
            ++m_position;
            operands.push_back(parseChain(level + 1));
        }
        return makeExpression(first, Expression::Chain, std::move(operands));
    }

    Expression parseUnary()
    {
        const int first = m_position;
        const bool isIncrement = accept("++") || accept("--");
        if (!isIncrement && !accept("+") && !accept("-") && !accept("~") && !accept("!")) {
            Expression operand = parseAccess();
            if (!continuesWith("++") && !continuesWith("--"))
                return operand;
            ++m_position;
            return makeExpression(first, Expression::Assignment, makeSingletonList(std::move(operand)));
        }
        // An ignored output or parameter (~).
        if (peek().is(",") || peek().is("]") || peek().is(")"))
            return makeExpression(first, Expression::Literal);
        const auto guard = enterNestingLevel();
        Expression operand = parseUnary();
        return makeExpression(first, isIncrement ? Expression::Assignment : Expression::Unary,
                              makeSingletonList(std::move(operand)));
    }

    Expression parseAccess()
    {
        const int first = m_position;
        Expression base = parsePrimary();
        if (base.kind == Expression::Anonymous)
            return base;
        std::vector<Expression> parts = makeSingletonList(std::move(base));
        while (auto accessor = parseAccessor())
            parts.push_back(std::move(*accessor));
        return parts.size() == 1 ? std::move(parts[0])
                                 : makeExpression(first, Expression::Access, std::move(parts));
    }

    std::optional<Expression> parseAccessor()
    {
        const int first = m_position;
        if (peek().startsElement)
            return {};
        if (accept("'") || accept(".'"))
            return makeExpression(first, Expression::Transposed);
        const bool isField = accept(".");
        if (isField && peek().kind == Token::Name) {
            ++m_position;
            return makeExpression(first, Expression::Field);
        }
        const bool isCurly = accept("{");
        if (!isCurly && !accept("("))
            return isField ? (throwUnexpectedToken(), std::nullopt) : std::nullopt;
        std::vector<Expression> indices = parseList(isCurly ? "}" : ")");
        return makeExpression(first,
                              isField   ? Expression::Field
                              : isCurly ? Expression::Curly
                                        : Expression::Round,
                              std::move(indices));
    }

    std::vector<Expression> parseList(const char* closing)
    {
        std::vector<Expression> parts;
        while (!accept(closing)) {
            const bool isColon = peek().is(":") && (peek(1).is(",") || peek(1).is(closing));
            parts.push_back(isColon ? consumeToken(Expression::Colon) : parseExpression());
            if (!accept(",") && !peek().is(closing) && !peek().startsElement)
                throwUnexpectedToken();
        }
        return parts;
    }

    Expression parsePrimary()
    {
        const int first = m_position;
        if (peek().kind == Token::Name)
            return consumeToken(peek().text == "end" ? Expression::End : Expression::Name);
        if (peek().kind == Token::Literal)
            return consumeToken(Expression::Literal);
        if (accept("[") || accept("{"))
            return parseMatrix();
        if (accept("(")) {
            std::vector<Expression> inside = parseList(")");
            return makeExpression(first, Expression::Parentheses, std::move(inside));
        }
        if (!accept("@") && !accept("?"))
            throwUnexpectedToken();
        if (accept("(")) {
            std::vector<Expression> parts = parseList(")");
            parts.push_back(parseExpression());
            return makeExpression(first, Expression::Anonymous, std::move(parts));
        }
        if (peek().kind != Token::Name)
            throwUnexpectedToken();
        Expression name = consumeToken(Expression::Name);
        while (peek().is(".") && peek(1).kind == Token::Name)
            m_position += 2;
        return makeExpression(first, Expression::Handle, makeSingletonList(std::move(name)));
    }

    Expression parseMatrix()
    {
        const int first = m_position - 1;
        const bool isCell = peek(-1).is("{");
        std::vector<Expression> rows;
        for (bool isNewRow = true; !accept(isCell ? "}" : "]");) {
            if (accept(";") || accept("\n")) {
                isNewRow = true;
            } else if (!accept(",")) {
                if (std::exchange(isNewRow, false))
                    rows.push_back(makeExpression(m_position, Expression::Row));
                rows.back().parts.push_back(parseExpression());
                rows.back().last = m_position - 1;
            }
        }
        return makeExpression(first, isCell ? Expression::Cell : Expression::Matrix, std::move(rows));
    }

    Program m_program;
    int m_position = 0;
    int m_depth = 0;
};

} // namespace

Program parse(Tokens tokens)
{
    return Parser(std::move(tokens)).run();
}

} // namespace bd::octave
