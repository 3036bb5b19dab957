/* Entries are settled in any order, and leave in the order of their tickets. */
#include "transports/fpga/ledger.h"

#include "transports/fpga/card.h"
#include "transports/fpga/failure.h"
#include "transports/shm/access.h"
#include "transports/shm/files.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Several round trips' worth at the wire's rate. */
#define BOUNCE_BYTES (256 * STRATA_KIB)
/* A line and its receipt come in one write, which stays inside an aligned 256 bytes. */
enum { RECEIPTS_PER_WRITE = 16 };

/* Shared memory, so that a fork leaves the pages where the card has them. */
bool strata_fpga_ledger_open_bounce(struct fpga_ledger *ledger, struct strata_reason *why)
{
    int file = strata_shm_file_create(0, why);
    if (file < 0) return false;
    char *base = mmap(NULL, BOUNCE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    bool opened = (base != MAP_FAILED ||
                   strata_refuse(why, "a bounce ring cannot be mapped (%s); raise ulimit -v",
                                 strerror(errno))) &&
                  strata_shm_file_grow(file, BOUNCE_BYTES, why) &&
                  strata_fpga_register(base, BOUNCE_BYTES,
                                       STRATA_NIC_RIGHT_LOCAL_READ | STRATA_NIC_RIGHT_LOCAL_WRITE,
                                       &ledger->bounce.memory, why);
    close(file);
    if (opened)
        ledger->bounce.base = base;
    else if (base != MAP_FAILED)
        munmap(base, BOUNCE_BYTES);
    return opened;
}

void strata_fpga_ledger_close(struct fpga_ledger *ledger)
{
    if (!ledger->bounce.base) return;
    strata_fpga_deregister(&ledger->bounce.memory, BOUNCE_BYTES);
    munmap(ledger->bounce.base, BOUNCE_BYTES);
}

static struct fpga_entry *entry_of(struct fpga_ledger *ledger, uint64_t ticket)
{
    return &ledger->entries[ticket % FPGA_LEDGER_ENTRIES];
}

static void deliver(const struct fpga_entry *entry)
{
    size_t block = entry->block_size;
    if (block == 0)
        memcpy(entry->dest, entry->bytes, entry->size);
    else
        strata_shm_copy_blocks(entry->dest, entry->bytes,
                               &(struct strata_blocks){entry->dest_stride, (ptrdiff_t)block, block,
                                                       entry->size / block});
}

/* Returns whether the ticket's operation is over, and its result delivered. */
static bool try_to_settle(struct fpga_ledger *ledger, uint64_t ticket,
                          const struct strata_nic_status *status)
{
    struct fpga_entry *entry = entry_of(ledger, ticket);
    if (ticket < ledger->oldest || entry->is_settled) return true;
    if (entry->receipt == 0) return entry->is_settled = status->completed == ledger->queue->posted;

    const struct strata_nic_receipt *receipt =
        strata_fpga_queue_receipt(ledger->queue, entry->receipt);
    /* Pairs with the bus, as for the status: the value and the data come before this. */
    if (!__atomic_load_n(&receipt->done, __ATOMIC_ACQUIRE)) return false;
    if (receipt->error)
        strata_fpga_fail(receipt->error, entry->channel);
    else if (entry->dest)
        deliver(entry);
    return entry->is_settled = true;
}

static void settle(struct fpga_ledger *ledger, uint64_t ticket, bool shares_queue)
{
    struct fpga_wait wait = strata_fpga_wait_begin(ledger->queue);
    wait.shares_queue = shares_queue;
    while (!try_to_settle(ledger, ticket, &wait.status) && strata_fpga_wait_step(&wait))
        continue;
}

static void retire_oldest(struct fpga_ledger *ledger)
{
    settle(ledger, ledger->oldest, false);
    ledger->bounce.freed = entry_of(ledger, ledger->oldest++)->bounce_end;
}

/* Without this, a full ledger would hold entries that only a drain can settle. */
static void retire_those_complete(struct fpga_ledger *ledger)
{
    const struct strata_nic_status status = strata_fpga_queue_status(ledger->queue);
    while (ledger->oldest != ledger->next && try_to_settle(ledger, ledger->oldest, &status))
        ledger->bounce.freed = entry_of(ledger, ledger->oldest++)->bounce_end;
}

static char *take_bounce(struct fpga_ledger *ledger, size_t size)
{
    struct strata_reason why;
    if (!ledger->bounce.base && !strata_fpga_ledger_open_bounce(ledger, &why))
        strata_fatal(NULL, "%s", why.text);
    uint64_t start = ledger->bounce.taken;
    if (start % BOUNCE_BYTES + size > BOUNCE_BYTES) start = strata_align_up(start, BOUNCE_BYTES);
    ledger->bounce.taken = strata_align_up(start + size, STRATA_NIC_LINE_BYTES);
    while (ledger->bounce.taken - ledger->bounce.freed > BOUNCE_BYTES)
        retire_oldest(ledger);
    return ledger->bounce.base + start % BOUNCE_BYTES;
}

static uint8_t receipt_of(uint64_t ticket)
{
    return (uint8_t)(1 + ticket % FPGA_LEDGER_ENTRIES);
}

/* A line takes the place of the receipts before its own, so their tickets are taken with it. */
static unsigned tickets_for_line(uint64_t first)
{
    for (unsigned count = STRATA_NIC_LINE_RECEIPTS + 1;; count++) {
        unsigned last = receipt_of(first + count - 1);
        if (last > STRATA_NIC_LINE_RECEIPTS && last % STRATA_NIC_LINE_RECEIPTS == 0 &&
            last % RECEIPTS_PER_WRITE != 0)
            return count;
    }
}

const struct fpga_entry *strata_fpga_ledger_add(struct fpga_ledger *ledger, struct fpga_claim claim)
{
    unsigned tickets = claim.needs_line ? tickets_for_line(ledger->next) : 1;
    retire_those_complete(ledger);
    while (ledger->next + tickets - ledger->oldest > FPGA_LEDGER_ENTRIES)
        retire_oldest(ledger);

    uint8_t number = claim.lacks_receipt ? 0 : receipt_of(ledger->next + tickets - 1);
    struct strata_nic_receipt *receipt = strata_fpga_queue_receipt(ledger->queue, number);
    if (number != 0) receipt->done = 0;
    char *bytes = claim.needs_bounce ? take_bounce(ledger, claim.size)
                  : claim.needs_line ? (char *)(receipt - STRATA_NIC_LINE_RECEIPTS)
                                     : (char *)&receipt->value;
    struct fpga_entry *entry = entry_of(ledger, ledger->next++);
    *entry = (struct fpga_entry){.dest = claim.dest,
                                 .bytes = bytes,
                                 .bounce_end = ledger->bounce.taken,
                                 .dest_stride = claim.dest_stride,
                                 .block_size = (uint32_t)claim.block_size,
                                 .size = (uint32_t)claim.size,
                                 .channel = claim.channel,
                                 .receipt = number};
    /* These come after it, so that they cannot leave before it. */
    while (--tickets > 0)
        *entry_of(ledger, ledger->next++) =
            (struct fpga_entry){.bounce_end = entry->bounce_end, .is_settled = true};
    return entry;
}

struct strata_nic_transfer strata_fpga_ledger_transfer(const struct fpga_ledger *ledger,
                                                       const struct fpga_entry *entry)
{
    const struct strata_fpga_memory *memory = &ledger->bounce.memory;
    return (struct strata_nic_transfer){
        memory->address + (uint64_t)(entry->bytes - ledger->bounce.base), memory->key, entry->size};
}

void strata_fpga_ledger_await(struct fpga_ledger *ledger, uint64_t first)
{
    for (uint64_t ticket = strata_max(first, ledger->oldest), end = ledger->next; ticket < end;
         ticket++)
        settle(ledger, ticket, true);
}

void strata_fpga_ledger_drain(struct fpga_ledger *ledger)
{
    strata_fpga_queue_drain(ledger->queue);
    while (ledger->oldest != ledger->next)
        retire_oldest(ledger);
}
