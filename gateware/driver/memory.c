// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The card's own memory, given out in blocks of zeros that are linear regions. */
#include <linux/genalloc.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "driver.h"

#define ON_CARD BIT_ULL(STRATA_NIC_CARD_MEMORY_BIT)

/* The pool holds bus addresses. It lasts as long as the card's structure. */
int strata_memory_create(struct strata_card *card, u64 bytes)
{
	card->memory = gen_pool_create(PAGE_SHIFT, NUMA_NO_NODE);
	return card->memory ? gen_pool_add(card->memory, ON_CARD, bytes, NUMA_NO_NODE) : -ENOMEM;
}

int strata_memory_survey(struct strata_card *card, struct strata_ioctl_survey *survey)
{
	if (!card->memory)
		return -EOPNOTSUPP;
	survey->bytes = gen_pool_size(card->memory);
	survey->free = gen_pool_avail(card->memory);
	survey->failed_reads = strata_read(card, STRATA_NIC_MEMORY_FAILED_READS);
	survey->lost_writes = strata_read(card, STRATA_NIC_MEMORY_LOST_WRITES);
	return 0;
}

static int wipe_piece(struct strata_card *card, u64 address, u64 size)
{
	void __iomem *piece = ioremap_wc(card->memory_bar + (address - ON_CARD), size);
	u64 offset;

	if (!piece)
		return -ENOMEM;
	for (offset = 0; offset < size; offset += sizeof(u64))
		__raw_writeq(0, piece + offset);
	/* The zeros must leave the CPU before the command that opens their region. */
	wmb();
	iounmap(piece);
	return 0;
}

/* The lock keeps the BAR there. It is dropped between pieces, for other jobs and for a kill. */
static int wipe(struct strata_file *file, u64 address, u64 size)
{
	u64 done;
	int err = 0;

	for (done = 0; done < size && !err; done += SZ_256K) {
		err = fatal_signal_pending(current) ? -EINTR : strata_member_lock(file);
		if (err)
			break;
		err = wipe_piece(file->card, address + done, min_t(u64, size - done, SZ_256K));
		mutex_unlock(&file->card->lock);
		cond_resched();
	}
	return err;
}

int strata_memory_allocate(struct strata_file *file, struct strata_ioctl_block *request)
{
	struct strata_card *card = file->card;
	u64 address;
	int err;

	if (!card->memory)
		return -EOPNOTSUPP;
	if (!request->size || !PAGE_ALIGNED(request->size) || !strata_are_rights(request->rights))
		return -EINVAL;
	if (request->size > gen_pool_size(card->memory))
		return -EDQUOT;
	address = gen_pool_alloc(card->memory, request->size);
	if (!address)
		return -EDQUOT;
	err = wipe(file, address, request->size) ?: strata_member_lock(file);
	if (!err) {
		err = strata_region_add_linear(file, address, request->size, request->rights,
					       &request->key);
		mutex_unlock(&card->lock);
	}
	if (err)
		gen_pool_free(card->memory, address, request->size);
	return err;
}

/* The card has finished with a linear region, which any member of its domain may have mapped. */
void strata_memory_release(struct strata_card *card, u32 region, u64 address, u64 size)
{
	struct strata_file *file;

	if (address < ON_CARD)
		return;
	list_for_each_entry(file, &card->files, link)
		strata_unmap(file, STRATA_MAP_BLOCKS + region * STRATA_MAP_BLOCK_PAGES,
			     STRATA_MAP_BLOCK_PAGES);
	gen_pool_free(card->memory, address, size);
}

vm_fault_t strata_memory_fault(struct strata_file *file, struct vm_fault *vmf)
{
	unsigned long page = vmf->pgoff - STRATA_MAP_BLOCKS;
	u64 address = strata_region_address(file, page / STRATA_MAP_BLOCK_PAGES,
					    page % STRATA_MAP_BLOCK_PAGES * PAGE_SIZE);

	if (address < ON_CARD)
		return VM_FAULT_SIGBUS;
	return strata_map_uncached(vmf, file->card->memory_bar + (address - ON_CARD));
}
