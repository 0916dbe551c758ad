// A hash table of bounded size in shared memory. When it is full, the tenth of its entries that has
// gone unused longest makes room.
#pragma once

#include "pg/memory.h"

extern "C" {
#include "access/xact.h"
#include "port/atomics.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/hsearch.h"
}

namespace mvrewrite {

struct ViewKey {
    Oid database;
    Oid view;
};

// A total that backends add to while sharing the table's lock.
class SharedCount {
public:
    SharedCount() { pg_atomic_init_u64(&count_, 0); }
    void add(int64 amount) { pg_atomic_fetch_add_u64(&count_, amount); }
    void set(int64 value) { pg_atomic_write_u64(&count_, value); }
    int64 get() const { return static_cast<int64>(pg_atomic_read_u64(&count_)); }

private:
    mutable pg_atomic_uint64 count_;
};

// Without shared memory it stays empty. The callbacks run under a lock, so they must be brief.
template <class Key, class Value>
class SharedTable {
    static_assert(std::has_unique_object_representations_v<Key>, "keys are hashed as bytes");

public:
    constexpr SharedTable(const char *name, int capacity) : name_(name), capacity_(capacity) {}

    void request_memory() const {
        RequestAddinShmemSpace(hash_estimate_size(capacity_, sizeof(Entry)));
        RequestNamedLWLockTranche(name_, 1);
    }

    void attach() {
        HASHCTL layout = {};
        layout.keysize = sizeof(Key);
        layout.entrysize = sizeof(Entry);
        LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
        table_ = ShmemInitHash(name_, capacity_, capacity_, &layout, HASH_ELEM | HASH_BLOBS);
        LWLockRelease(AddinShmemInitLock);
        lock_ = &GetNamedLWLockTranche(name_)->lock;
    }

    bool attached() const { return table_ != nullptr; }

    // Returns false if there is no such entry. `use` may change only its SharedCounts.
    bool find(const Key &key, FunctionRef<void(Value &)> use) {
        Entry *entry = nullptr;
        locked(LW_SHARED, [&] {
            entry = search(key, HASH_FIND);
            if (entry != nullptr)
                use(touch(*entry));
        });
        return entry != nullptr;
    }

    // Makes the entry if need be, and lets `change` have it alone.
    void write(const Key &key, FunctionRef<void(Value &)> change) {
        locked(LW_EXCLUSIVE, [&] {
            Entry *entry = search(key, HASH_FIND);
            if (entry == nullptr) {
                if (hash_get_num_entries(table_) >= capacity_)
                    make_room();
                entry = new (search(key, HASH_ENTER)) Entry{key, {}, {}};
            }
            change(touch(*entry));
        });
    }

    void for_each(FunctionRef<void(const Key &, const Value &)> visit) {
        locked(LW_SHARED, [&] { scan([&](Entry &entry) { visit(entry.key, entry.value); }); });
    }

    void remove_if(FunctionRef<bool(const Key &)> test) {
        locked(LW_EXCLUSIVE, [&] {
            scan([&](Entry &entry) {
                if (test(entry.key))
                    search(entry.key, HASH_REMOVE);
            });
        });
    }

private:
    struct Entry {
        Key key;
        SharedCount last_used;
        Value value;
    };

    void locked(LWLockMode mode, FunctionRef<void()> work) {
        if (!attached())
            return;
        LWLockAcquire(lock_, mode);
        work();
        LWLockRelease(lock_);
    }

    Entry *search(const Key &key, HASHACTION action) {
        return static_cast<Entry *>(hash_search(table_, &key, action, nullptr));
    }

    static Value &touch(Entry &entry) {
        entry.last_used.set(GetCurrentStatementStartTimestamp());
        return entry.value;
    }

    void scan(FunctionRef<void(Entry &)> visit) {
        HASH_SEQ_STATUS position;
        hash_seq_init(&position, table_);
        while (auto *entry = static_cast<Entry *>(hash_seq_search(&position)))
            visit(*entry);
    }

    void make_room() {
        Vector<Entry *> entries;
        scan([&](Entry &entry) { entries.push_back(&entry); });
        auto cut = entries.begin() + capacity_ / 10;
        std::nth_element(entries.begin(), cut, entries.end(), [](const Entry *a, const Entry *b) {
            return a->last_used.get() < b->last_used.get();
        });
        std::for_each(entries.begin(), cut, [&](Entry *entry) { search(entry->key, HASH_REMOVE); });
    }

    const char *name_;
    int capacity_;
    HTAB *table_ = nullptr;
    LWLock *lock_ = nullptr;
};

// Gives the table its memory when the server starts. Call it while being preloaded.
template <auto &Table>
void reserve_at_startup() {
    static shmem_request_hook_type next_request = nullptr;
    static shmem_startup_hook_type next_startup = nullptr;
    next_request = std::exchange(shmem_request_hook, [] {
        if (next_request != nullptr)
            next_request();
        Table.request_memory();
    });
    next_startup = std::exchange(shmem_startup_hook, [] {
        if (next_startup != nullptr)
            next_startup();
        Table.attach();
    });
}

} // namespace mvrewrite
