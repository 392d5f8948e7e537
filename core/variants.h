#pragma once

#include <variant>

namespace bd {

// Combines lambdas into one visitor for std::visit().
template <typename... Functions>
struct Overloaded : Functions... {
    using Functions::operator()...;
};

// A variant whose alternatives all implement `Interface`, which -> reaches.
template <typename Interface, typename... Alternatives>
class VariantOf {
public:
    VariantOf() = default;
    template <std::derived_from<Interface> Alternative>
    VariantOf(Alternative value) : m_value(std::move(value))
    {
    }

    Interface* operator->()
    {
        return std::visit([](Interface& value) { return &value; }, m_value);
    }
    const Interface* operator->() const
    {
        return std::visit([](const Interface& value) { return &value; }, m_value);
    }
    // Returns null if it holds another alternative.
    template <typename Alternative>
    [[nodiscard]] auto* getIf(this auto& self)
    {
        return std::get_if<Alternative>(&self.m_value);
    }

private:
    std::variant<Alternatives...> m_value;
};

} // namespace bd
