#include "expr/constraints_catalog.h"

#include "pg/catalog_row.h"

extern "C" {
#include "access/stratnum.h"
#include "catalog/pg_am.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "utils/array.h"
#include "utils/typcache.h"
}

namespace mvrewrite {
namespace {

// The contype of a NOT NULL constraint, on servers that keep those in pg_constraint.
constexpr char not_null_constraint = 'n';

// Copies of the catalog's rows whose `column`, the first of `index`, holds `key`.
Vector<HeapTuple> rows_with(Oid catalog, Oid index, AttrNumber column, Oid key) {
    Vector<HeapTuple> rows;
    for_each_catalog_row(catalog, index, column, key,
                         [&](HeapTuple row) { rows.push_back(heap_copytuple(row)); });
    return rows;
}

template <class Element>
std::span<const Element> array_in(HeapTuple row, int cache, AttrNumber column) {
    bool is_null = false;
    Datum stored = SysCacheGetAttr(cache, row, column, &is_null);
    if (is_null)
        return {};
    ArrayType *array = DatumGetArrayTypeP(stored);
    return {reinterpret_cast<const Element *>(ARR_DATA_PTR(array)),
            static_cast<std::size_t>(ARR_DIMS(array)[0])};
}

List *columns_in(HeapTuple constraint, AttrNumber field) {
    List *columns = NIL;
    for (int16 column : array_in<int16>(constraint, CONSTROID, field))
        columns = lappend_int(columns, column);
    return columns;
}

HeapTuple copy_of(int cache, Oid key) {
    return SearchSysCacheCopy1(cache, ObjectIdGetDatum(key));
}

HeapTuple attribute_row(Oid table, int column) {
    return SearchSysCacheCopy2(ATTNUM, ObjectIdGetDatum(table),
                               Int16GetDatum(static_cast<int16>(column)));
}

bool compares_bytes(Oid collation) {
    return collation == InvalidOid || get_collation_isdeterministic(collation);
}

// The columns that the index keeps unique under their own equality, or NIL.
List *unique_columns(HeapTuple row) {
    const auto *index = &form_of<FormData_pg_index>(row);
    HeapTuple relation = copy_of(RELOID, index->indexrelid);
    if (!index->indisunique || !index->indimmediate || !index->indisvalid ||
        !heap_attisnull(row, Anum_pg_index_indpred, nullptr) || relation == nullptr ||
        form_of<FormData_pg_class>(relation).relam != BTREE_AM_OID) // not WITHOUT OVERLAPS
        return NIL;

    auto classes = array_in<Oid>(row, INDEXRELID, Anum_pg_index_indclass);
    auto collations = array_in<Oid>(row, INDEXRELID, Anum_pg_index_indcollation);
    List *columns = NIL;
    for (int i = 0; i < index->indnkeyatts; i++) {
        HeapTuple attribute = attribute_row(index->indrelid, index->indkey.values[i]);
        if (attribute == nullptr) // an expression
            return NIL;
        const auto *column = &form_of<FormData_pg_attribute>(attribute);
        Oid equality = lookup_type_cache(column->atttypid, TYPECACHE_EQ_OPR)->eq_opr;
        Oid family = get_opclass_family(classes[i]);
        if (get_op_opfamily_strategy(equality, family) != BTEqualStrategyNumber ||
            (collations[i] != column->attcollation && !compares_bytes(column->attcollation)))
            return NIL;
        columns = list_append_unique_int(columns, column->attnum);
    }
    return columns;
}

// Was the row updated after `other` was written? Within one transaction, only the flag tells.
bool changed_after(HeapTuple row, HeapTuple other) {
    auto is_update = [](HeapTuple version) {
        return (version->t_data->t_infomask & HEAP_UPDATED) != 0;
    };
    TransactionId author = HeapTupleHeaderGetRawXmin(row->t_data);
    TransactionId other_author = HeapTupleHeaderGetRawXmin(other->t_data);
    return is_update(row) && (!is_update(other) || TransactionIdFollows(author, other_author));
}

// Has every trigger behind the foreign key, and behind its copies on partitions, fired since the
// key was last checked? One that has changed since then may have been disabled for a while.
bool was_always_enforced(HeapTuple row) {
    check_stack_depth();
    Oid key = form_of<FormData_pg_constraint>(row).oid;
    auto fires = [&](HeapTuple trigger) {
        return form_of<FormData_pg_trigger>(trigger).tgenabled == TRIGGER_FIRES_ON_ORIGIN &&
               !changed_after(trigger, row);
    };
    return all_of(rows_with(TriggerRelationId, TriggerConstraintIndexId,
                            Anum_pg_trigger_tgconstraint, key),
                  fires) &&
           all_of(rows_with(ConstraintRelationId, ConstraintParentIndexId,
                            Anum_pg_constraint_conparentid, key),
                  was_always_enforced);
}

// The key as the user declared it, given one of its copies. Null for the copy that points at one
// partition of the referenced table, where a row need not have its partner.
HeapTuple declaration_of(HeapTuple row) {
    const auto *key = &form_of<FormData_pg_constraint>(row);
    while (row != nullptr && form_of<FormData_pg_constraint>(row).conparentid != InvalidOid)
        row = copy_of(CONSTROID, form_of<FormData_pg_constraint>(row).conparentid);
    bool whole = row != nullptr && form_of<FormData_pg_constraint>(row).confrelid == key->confrelid;
    return whole ? row : nullptr;
}

// Does a join on the key's columns find the partner that its triggers found, in any time zone and
// under either column's collation?
bool compares_like_a_join(HeapTuple row) {
    const auto *key = &form_of<FormData_pg_constraint>(row);
    auto operators = array_in<Oid>(row, CONSTROID, Anum_pg_constraint_conpfeqop);
    auto own = array_in<int16>(row, CONSTROID, Anum_pg_constraint_conkey);
    auto referenced = array_in<int16>(row, CONSTROID, Anum_pg_constraint_confkey);
    for (std::size_t i = 0; i < own.size(); i++) {
        HeapTuple from = attribute_row(key->conrelid, own[i]);
        HeapTuple to = attribute_row(key->confrelid, referenced[i]);
        if (from == nullptr || to == nullptr || op_volatile(operators[i]) != PROVOLATILE_IMMUTABLE)
            return false;
        Oid left = form_of<FormData_pg_attribute>(from).attcollation;
        Oid right = form_of<FormData_pg_attribute>(to).attcollation;
        if (left != right && !(compares_bytes(left) && compares_bytes(right)))
            return false;
    }
    return true;
}

class Reader {
public:
    explicit Reader(DeclaredConstraints &result) : result_(result) {}

    void read(Oid table, bool with_children) {
        HeapTuple relation = enforcing_table(table, with_children);
        if (relation == nullptr)
            return;
        for (int column = 1; column <= form_of<FormData_pg_class>(relation).relnatts; column++)
            read_not_null(attribute_row(table, column));
        for (HeapTuple index :
             rows_with(IndexRelationId, IndexIndrelidIndexId, Anum_pg_index_indrelid, table))
            read_key(index);
        for (HeapTuple constraint : rows_with(ConstraintRelationId, ConstraintRelidTypidNameIndexId,
                                              Anum_pg_constraint_conrelid, table))
            read_constraint(constraint);
    }

private:
    // The table's pg_class row, if its constraints bind every row of the scan. An inheritance child
    // may drop or repeat what its parent declares, and nothing checks the rows of a foreign table.
    HeapTuple enforcing_table(Oid table, bool with_children) {
        List *family =
            with_children ? find_all_inheritors(table, NoLock, nullptr) : list_make1_oid(table);
        result_.relations = list_concat(result_.relations, family);
        HeapTuple row = copy_of(RELOID, table);
        if (row == nullptr)
            return nullptr;
        bool partitioned = form_of<FormData_pg_class>(row).relkind == RELKIND_PARTITIONED_TABLE;
        auto is_foreign = [](Oid member) {
            return get_rel_relkind(member) == RELKIND_FOREIGN_TABLE;
        };
        if ((list_length(family) > 1 && !partitioned) || any_of(each_oid(family), is_foreign))
            return nullptr;
        return row;
    }

    void rely_on(HeapTuple row) { result_.authors.insert(HeapTupleHeaderGetXmin(row->t_data)); }

    void read_not_null(HeapTuple row) {
        if (row == nullptr || !form_of<FormData_pg_attribute>(row).attnotnull)
            return;
        result_.not_null =
            bms_add_member(result_.not_null, form_of<FormData_pg_attribute>(row).attnum);
        rely_on(row);
    }

    void read_key(HeapTuple index) {
        if (List *columns = unique_columns(index)) {
            result_.keys.push_back({columns});
            rely_on(index);
        }
    }

    // A constraint that is NOT ENFORCED is never marked validated.
    void read_constraint(HeapTuple row) {
        const auto *constraint = &form_of<FormData_pg_constraint>(row);
        if (constraint->contype == not_null_constraint) {
            rely_on(row);
            if (!constraint->convalidated)
                for (int column : each_int(columns_in(row, Anum_pg_constraint_conkey)))
                    result_.not_null = bms_del_member(result_.not_null, column);
        } else if (constraint->contype == CONSTRAINT_FOREIGN && constraint->convalidated &&
                   !constraint->condeferrable) {
            read_foreign_key(row);
        }
    }

    void read_foreign_key(HeapTuple row) {
        const auto *key = &form_of<FormData_pg_constraint>(row);
        HeapTuple declaration = declaration_of(row);
        if (declaration == nullptr)
            return;
        HeapTuple referenced = enforcing_table(key->confrelid, true);
        HeapTuple index = copy_of(INDEXRELID, key->conindid);
        if (referenced == nullptr || form_of<FormData_pg_class>(referenced).relrowsecurity ||
            index == nullptr || unique_columns(index) == NIL || !compares_like_a_join(row) ||
            !was_always_enforced(declaration))
            return;
        result_.foreign_keys.push_back({key->confrelid, columns_in(row, Anum_pg_constraint_conkey),
                                        columns_in(row, Anum_pg_constraint_confkey)});
        rely_on(row);
    }

    DeclaredConstraints &result_;
};

} // namespace

DeclaredConstraints *read_constraints(Oid table, bool with_children) {
    auto *result = make<DeclaredConstraints>();
    Reader(*result).read(table, with_children);
    return result;
}

} // namespace mvrewrite
