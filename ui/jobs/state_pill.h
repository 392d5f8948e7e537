#pragma once

#include "backend/model/job_status.h"

#include <QWidget>

namespace bd {

// The text, icon and colour of a state, so that colour is never the only indicator.
struct StateLook {
    QString text;
    QString icon;
    QString colour;

    static StateLook of(State state, bool stale);
    [[nodiscard]] QSize size() const;
    // Paints the pill left-aligned in `area`.
    void paint(QPainter& painter, const QRect& area) const;
};

class StatePill : public QWidget {
public:
    void setLook(const StateLook& look);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    StateLook m_look;
};

} // namespace bd
