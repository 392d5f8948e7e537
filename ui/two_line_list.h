#pragma once

#include <QListWidget>

namespace bd {

// A list whose items have a title, a smaller detail line and an optional coloured dot.
class TwoLineList : public QListWidget {
public:
    struct Item {
        QString key;
        QString title;
        QString detail;
        QString dotColour;
        QString toolTip;
    };

    TwoLineList(const QString& objectName, const QString& accessibleName);

    // setItems() and selectKey() emit no signals.
    void setItems(const std::vector<Item>& items);
    void selectKey(const QString& key);
    [[nodiscard]] QString selectedKey() const;
};

} // namespace bd
