#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>
#include <QObject>

class QDBusVariant;

namespace bd {

// Applies the light or dark palette, following the system unless the user selects a mode.
class Theme : public QObject {
    Q_OBJECT

public:
    enum Mode { System, Light, Dark };

    Theme();
    void setMode(Mode mode);

    // Returns the colour `name`, as used in resources/style.qss, for the current palette.
    static QColor colour(const QString& name);
    // Returns resources/icons/`name`.svg, tinted with `colourName` from the current palette.
    static QIcon icon(const QString& name, const QString& colourName = "muted");
    static QFont fixedFont();
    static QFont scaledFont(double factor, QFont::Weight weight = QFont::Normal);

private Q_SLOTS:
    void takeDesktopSetting(const QString& group, const QString& key, const QDBusVariant& value);

private:
    void apply() const;

    Mode m_mode = System;
    bool m_systemIsDark;
};

} // namespace bd
