#include "pg/descriptor_wait.h"

#include "pg/cleanup.h"

extern "C" {
#include "storage/latch.h"
#include "utils/wait_event.h"
}

namespace mvrewrite {
namespace {

WaitEventSet *create_set(int size) {
#if PG_VERSION_NUM >= 170000
    return CreateWaitEventSet(nullptr, size);
#else
    return CreateWaitEventSet(CurrentMemoryContext, size);
#endif
}

void wait_in(WaitEventSet *set, int size, std::span<AwaitedDescriptor> awaited, long milliseconds) {
    AddWaitEventToSet(set, WL_LATCH_SET, PGINVALID_SOCKET, MyLatch, nullptr);
    if (IsUnderPostmaster)
        AddWaitEventToSet(set, WL_EXIT_ON_PM_DEATH, PGINVALID_SOCKET, nullptr, nullptr);
    for (AwaitedDescriptor &one : awaited)
        AddWaitEventToSet(set, one.for_writing ? WL_SOCKET_WRITEABLE : WL_SOCKET_READABLE,
                          one.descriptor, nullptr, &one);

    Vector<WaitEvent> events(size);
    events.resize(WaitEventSetWait(set, milliseconds, events.data(), size, PG_WAIT_EXTENSION));
    for (const WaitEvent &event : events)
        if (event.user_data != nullptr)
            static_cast<AwaitedDescriptor *>(event.user_data)->ready = true;
}

} // namespace

// A set serves one wait, because a descriptor cannot be taken out of it again.
void wait_for_descriptors(std::span<AwaitedDescriptor> awaited, long milliseconds) {
    CHECK_FOR_INTERRUPTS();
    int size = static_cast<int>(awaited.size()) + 2;
    WaitEventSet *set = create_set(size);
    with_cleanup([&] { wait_in(set, size, awaited, milliseconds); },
                 [&] { FreeWaitEventSet(set); });
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
}

} // namespace mvrewrite
