#include "ui/banner.h"

#include "ui/theme.h"

#include <array>

namespace bd {

Banner::Banner(const QString& objectName, const QMargins& margins, bool closable)
{
    setObjectName(objectName);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    for (QLabel* label : {m_message, m_hint}) {
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        label->setMinimumWidth(1); // a long path must not widen the window
    }
    QPushButton* close = makeButton("close", {}, "link");
    close->setIcon(Theme::icon("cross"));
    close->setIconSize({12, 12});
    close->setAccessibleName(tr("Close this message"));
    m_details->setCheckable(true);
    m_raw->setFixedHeight(90);

    QHBoxLayout* row = makeRow({m_details, m_action, close});
    row->insertLayout(0, makeColumn({m_message, m_hint}, {}, 2), 1);
    QVBoxLayout* content = makeColumn({m_raw}, {12, 8, 8, 8}, 8);
    content->insertLayout(0, row);
    m_box = makePanel(content);
    m_box->setObjectName("bannerBox");
    setLayout(makeColumn({m_box}, margins));
    close->setVisible(closable);
    m_raw->hide();
    hide();

    connect(m_details, &QPushButton::toggled, m_raw, &QWidget::setVisible);
    connect(m_action, &QPushButton::clicked, this, &Banner::actionClicked);
    connect(close, &QPushButton::clicked, this, [this] {
        hide();
        Q_EMIT closed();
    });
}

void Banner::showMessage(Tone tone, const Error& content, const QString& action)
{
    if (content != m_content) {
        m_content = content;
        m_message->setText(content.message);
        m_hint->setText(content.hint);
        m_raw->setPlainText(content.raw);
        m_details->setChecked(m_details->isChecked() && !content.raw.isEmpty());
    }
    m_message->setVisible(!content.message.isEmpty());
    m_hint->setVisible(!content.hint.isEmpty());
    m_details->setVisible(!content.raw.isEmpty());
    m_action->setText(action);
    m_action->setVisible(!action.isEmpty());
    setStyleProperty(m_box, "tone", std::array{"bad", "warning", "good", "neutral"}.at(tone));
    show();
}

} // namespace bd
