#include "ui/script_view.h"

#include "core/result.h"
#include "ui/theme.h"
#include "ui/widgets.h"

#include <QSyntaxHighlighter>

namespace bd {
namespace {

class ScriptHighlighter : public QSyntaxHighlighter {
public:
    explicit ScriptHighlighter(QPlainTextEdit* view) : QSyntaxHighlighter(view->document())
    {
        view->installEventFilter(this);
    }

protected:
    void highlightBlock(const QString& line) override
    {
        // Indented lines are the user's commands; the others write the job's event log.
        if (!line.startsWith(' '))
            setFormat(0, int(line.size()),
                      Theme::colour(line.startsWith('#') && !line.startsWith("#!") ? "accent" : "muted"));
    }

    bool eventFilter(QObject*, QEvent* event) override
    {
        if (event->type() == QEvent::StyleChange)
            rehighlight();
        return false;
    }
};

} // namespace

QPlainTextEdit* makeScriptView(const QString& objectName)
{
    QPlainTextEdit* view = makeCodeView(objectName, tr("Script"));
    new ScriptHighlighter(view);
    return view;
}

} // namespace bd
