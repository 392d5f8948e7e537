#include "ui/theme.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusPendingCallWatcher>
#include <QDBusPendingReply>
#include <QFile>
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QRegularExpression>
#include <QSvgRenderer>

namespace bd {
namespace {

bool isPaletteDark()
{
    return QApplication::palette().color(QPalette::Window).lightness() < 128;
}

QByteArray readResource(const QString& path)
{
    QFile file(path);
    file.open(QIODevice::ReadOnly);
    return file.readAll();
}

QColor lookUpColour(const QString& name, bool dark)
{
    static const QHash<QString, std::pair<QRgb, QRgb>> lightAndDark{
        {"base", {0xffffff, 0x1c1f26}},        {"side", {0xf3f5f8, 0x15181d}},
        {"code", {0xf6f8fa, 0x14171c}},        {"line", {0xe3e7ed, 0x2b303b}},
        {"border", {0xcbd1db, 0x414958}},      {"text", {0x1c2230, 0xe6e9ef}},
        {"muted", {0x5f697c, 0x9aa3b5}},       {"faint", {0x8d96a7, 0x717b8e}},
        {"accent", {0x1a5ac6, 0x7fb0ff}},      {"button", {0x2065d8, 0x2f6fe0}},
        {"buttonHover", {0x1a57bd, 0x427ee8}}, {"selection", {0xe4ecfb, 0x26334c}},
        {"blue", {0x1752b5, 0x93bdff}},        {"blueFill", {0xd5e5fd, 0x203c68}},
        {"green", {0x17703a, 0x74d699}},       {"greenFill", {0xdaf2e1, 0x1b3a29}},
        {"amber", {0x845700, 0xf0c260}},       {"amberFill", {0xfcefcf, 0x3f3315}},
        {"red", {0xb3231c, 0xff9a92}},         {"redFill", {0xfce1df, 0x4a2424}},
        {"grey", {0x545e70, 0xb0b8c7}},        {"greyFill", {0xe9ecf1, 0x2d333f}},
        {"white", {0xffffff, 0xffffff}},       {"greenDot", {0x1f9d4d, 0x4cc77a}},
        {"amberDot", {0xe09b00, 0xf0b429}},    {"redDot", {0xdc362e, 0xf4695f}},
    };
    return dark ? lightAndDark[name].second : lightAndDark[name].first;
}

class TintedIcon : public QIconEngine {
public:
    TintedIcon(QString name, QString colourName)
        : m_name(std::move(name)), m_colourName(std::move(colourName))
    {
    }

    [[nodiscard]] QIconEngine* clone() const override { return new TintedIcon(m_name, m_colourName); }
    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
    }
    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State) override
    {
        const QString colour = Theme::colour(mode == QIcon::Disabled ? "faint" : m_colourName).name();
        const QString key = QString("%1%2-%3").arg(m_name, colour).arg(size.width());
        QPixmap image;
        if (!QPixmapCache::find(key, &image)) {
            image = QPixmap(size);
            image.fill(Qt::transparent);
            QPainter painter(&image);
            QSvgRenderer(
                readResource(":/icons/" + m_name + ".svg").replace("currentColor", colour.toLatin1()))
                .render(&painter);
            painter.end();
            QPixmapCache::insert(key, image);
        }
        return image;
    }

private:
    QString m_name;
    QString m_colourName;
};

constexpr auto appearanceGroup = "org.freedesktop.appearance";
constexpr auto colourSchemeKey = "color-scheme";

} // namespace

Theme::Theme() : m_systemIsDark(isPaletteDark())
{
    QApplication::setStyle("Fusion");

    // Qt 6.4 does not follow the dark style of GNOME and others, which the desktop portal announces.
    const QString service = "org.freedesktop.portal.Desktop";
    const QString path = "/org/freedesktop/portal/desktop";
    const QString interface = "org.freedesktop.portal.Settings";
    QDBusConnection bus = QDBusConnection::sessionBus();
    bus.connect(service, path, interface, "SettingChanged", this,
                SLOT(takeDesktopSetting(QString, QString, QDBusVariant)));
    const auto read = QDBusMessage::createMethodCall(service, path, interface, "Read")
                      << appearanceGroup << colourSchemeKey;
    auto* watcher = new QDBusPendingCallWatcher(bus.asyncCall(read), this);
    connect(watcher, &QDBusPendingCallWatcher::finished, this, [this, watcher] {
        // Read nests its value in two variants. 0 means no preference, so the palette's value is kept.
        const QDBusPendingReply<QDBusVariant> reply = *watcher;
        if (const auto value =
                reply.isValid() ? reply.value().variant().value<QDBusVariant>() : QDBusVariant();
            value.variant().toUInt() != 0)
            takeDesktopSetting(appearanceGroup, colourSchemeKey, value);
    });
}

void Theme::takeDesktopSetting(const QString& group, const QString& key, const QDBusVariant& value)
{
    if (group == appearanceGroup && key == colourSchemeKey) {
        m_systemIsDark = value.variant().toUInt() == 1;
        apply();
    }
}

void Theme::setMode(Mode mode)
{
    m_mode = mode;
    apply();
}

void Theme::apply() const
{
    const bool dark = m_mode == System ? m_systemIsDark : m_mode == Dark;
    const auto getColour = [dark](const QString& name) { return lookUpColour(name, dark); };
    QPalette palette(getColour("text"), getColour("base"), getColour("base"), getColour("border"),
                     getColour("line"), getColour("text"), getColour("text"), getColour("base"),
                     getColour("base"));
    palette.setColor(QPalette::Highlight, getColour("button"));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::PlaceholderText, getColour("faint"));
    palette.setColor(QPalette::Link, getColour("accent"));
    for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText})
        palette.setColor(QPalette::Disabled, role, getColour("faint"));

    static const QRegularExpression token(R"(@(\w+))");
    QString sheet = QString::fromUtf8(readResource(":/style.qss"));
    for (auto match = token.match(sheet); match.hasMatch(); match = token.match(sheet, match.capturedStart()))
        sheet.replace(match.capturedStart(), match.capturedLength(), getColour(match.captured(1)).name());
    // Styled widgets keep their old palette unless the style sheet is cleared during the change.
    qApp->setStyleSheet({});
    QApplication::setPalette(palette);
    qApp->setStyleSheet(sheet);
}

QColor Theme::colour(const QString& name)
{
    return lookUpColour(name, isPaletteDark());
}

QIcon Theme::icon(const QString& name, const QString& colourName)
{
    return QIcon(new TintedIcon(name, colourName));
}

QFont Theme::fixedFont()
{
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(QApplication::font().pointSizeF());
    return font;
}

QFont Theme::scaledFont(double factor, QFont::Weight weight)
{
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * factor);
    font.setWeight(weight);
    return font;
}

} // namespace bd
