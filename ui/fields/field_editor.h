#pragma once

#include "backend/profiles/fields.h"
#include "ui/fields/line_edits.h"

#include <functional>
#include <memory>

namespace bd {

// The editor widget for one profile field, chosen by the field's type.
class FieldEditor {
public:
    static std::unique_ptr<FieldEditor> make(const Field& field, const std::function<void()>& edited);
    virtual ~FieldEditor() = default;

    [[nodiscard]] virtual QWidget* widget() = 0;
    // Returns the values in the format that Field::set() accepts, or an error if the input is invalid.
    [[nodiscard]] virtual Result<QStringList> values() const = 0;
    // Sets `values` without calling the `edited` callback.
    virtual void setValues(const QStringList& values) = 0;
    virtual void setPlaceholder(const QString& /*text*/) {}
    virtual void suggest(const QStringList& /*choices*/) {}
};

} // namespace bd
