// What is known of a column, as a lattice. Lower is more precise, and each element stands for the
// set of values that the column may hold:
//
//     Any ----------------------+
//      |                        |
//     NotNull ---+-------+      |
//      |         |       |      |
//      1         2 ... Error   Null     the literals
//      |         |       |      |
//     Nothing ---+-------+------+       there are no rows
//
// A literal has its column's type. Error means that computing the column always raises one.
#pragma once

namespace mvrewrite {

// `Value` is equality comparable; equal must mean identical.
template <class Value>
class Lattice {
public:
    enum class Kind { Nothing, Null, Error, Constant, NotNull, Any };

    // The number of steps in the longest ascending chain.
    static constexpr int height = 3;

    static Lattice bottom() { return Lattice(Kind::Nothing); }
    static Lattice null() { return Lattice(Kind::Null); }
    static Lattice error() { return Lattice(Kind::Error); }
    static Lattice constant(Value value) { return Lattice(Kind::Constant, value); }
    static Lattice not_null() { return Lattice(Kind::NotNull); }
    static Lattice top() { return Lattice(Kind::Any); }

    Kind kind() const { return kind_; }
    const Value &value() const { return value_; }

    bool is_bottom() const { return kind_ == Kind::Nothing; }
    bool is_top() const { return kind_ == Kind::Any; }
    bool is_null() const { return kind_ == Kind::Null; }
    bool is_error() const { return kind_ == Kind::Error; }
    bool is_constant() const { return kind_ == Kind::Constant; }
    // Can it be written as a constant?
    bool is_known() const { return is_null() || is_constant(); }
    // Both hold of no rows.
    bool never_null() const { return !is_null() && !is_top(); }
    bool always_null() const { return is_null() || is_bottom(); }

    // What remains known after a step that keeps NULLs and changes other values.
    Lattice nullness() const { return is_constant() ? not_null() : *this; }

    friend bool operator==(const Lattice &a, const Lattice &b) {
        return a.kind_ == b.kind_ && (!a.is_constant() || a.value_ == b.value_);
    }

    friend bool operator<=(const Lattice &a, const Lattice &b) {
        return a.is_bottom() || b.is_top() || (b.kind_ == Kind::NotNull && a.never_null()) ||
               a == b;
    }

    // The value comes from either.
    friend Lattice join(const Lattice &a, const Lattice &b) {
        if (a <= b)
            return b;
        if (b <= a)
            return a;
        return a.never_null() && b.never_null() ? not_null() : top();
    }

    // Both hold of the value.
    friend Lattice meet(const Lattice &a, const Lattice &b) {
        if (a <= b)
            return a;
        return b <= a ? b : bottom();
    }

private:
    explicit Lattice(Kind kind, Value value = {}) : kind_(kind), value_(value) {}

    Kind kind_;
    Value value_;
};

} // namespace mvrewrite
