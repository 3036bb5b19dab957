// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Regions: pinned memory, its bus addresses, and the page table that the card reads. A linear
 * region lies on the card, and has none of those.
 */
#include <linux/dma-mapping.h>
#include <linux/random.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "driver.h"

#define LARGEST_PAGE SZ_1G
#define WRITE_RIGHTS                                                    \
	(STRATA_NIC_RIGHT_LOCAL_WRITE | STRATA_NIC_RIGHT_REMOTE_WRITE | \
	 STRATA_NIC_RIGHT_REMOTE_ATOMIC)
#define ALL_RIGHTS (WRITE_RIGHTS | STRATA_NIC_RIGHT_LOCAL_READ | STRATA_NIC_RIGHT_REMOTE_READ)

struct strata_region {
	struct strata_file *file;
	struct list_head link;
	u32 index;
	u32 key;
	struct strata_pinned pinned;
	struct sg_table pieces;
	u64 *table;
	size_t table_bytes;
	dma_addr_t table_bus;
	u64 linear_address;
	u64 linear_bytes; /* 0 unless it is linear */
};

static enum dma_data_direction direction(const struct strata_region *region)
{
	return region->pinned.writable ? DMA_BIDIRECTIONAL : DMA_TO_DEVICE;
}

/*
 * The card's pages may be as large as the alignment of every break in the bus addresses. The two
 * ends need none, because the card checks a region's start and limit. The process learns the
 * start's offset in its page, so that must be the virtual address's too, and tell nothing new.
 */
static unsigned int choose_page_order(struct sg_table *pieces, unsigned long base, size_t size)
{
	dma_addr_t end = sg_dma_address(pieces->sgl);
	dma_addr_t breaks = LARGEST_PAGE | roundup_pow_of_two(size) | (end ^ (base & PAGE_MASK));
	struct scatterlist *piece;
	unsigned int i;

	for_each_sgtable_dma_sg(pieces, piece, i) {
		if (sg_dma_address(piece) != end)
			breaks |= end | sg_dma_address(piece);
		end = sg_dma_address(piece) + sg_dma_len(piece);
	}
	return __ffs(breaks);
}

static bool is_coherent(const struct strata_card *card, struct sg_table *pieces)
{
	struct scatterlist *piece;
	unsigned int i;

	for_each_sgtable_dma_sg(pieces, piece, i) {
		if (!strata_card_is_coherent(card, sg_dma_address(piece)))
			return false;
	}
	return true;
}

static void fill_table(struct strata_region *region, u64 start, unsigned int order)
{
	struct scatterlist *piece;
	u64 address = start, page, bus, end;
	unsigned int i;

	for_each_sgtable_dma_sg(&region->pieces, piece, i) {
		bus = sg_dma_address(piece);
		end = address + sg_dma_len(piece);
		for (page = address >> order; page << order < end; page++)
			region->table[page] =
				(bus + (page << order) - address) | STRATA_NIC_PAGE_PRESENT;
		address = end;
	}
}

static int build_table(struct strata_region *region, const struct strata_ioctl_region *request,
		       struct strata_nic_region_config *config)
{
	struct device *dev = region->file->card->bus_dev;
	size_t size = region->pinned.count * PAGE_SIZE;
	unsigned int order = choose_page_order(&region->pieces, request->base, size);
	u64 start = sg_dma_address(region->pieces.sgl) & (BIT_ULL(order) - 1);
	u64 pages = DIV_ROUND_UP(start + size, BIT_ULL(order));
	int err;

	if (order < PAGE_SHIFT || !is_coherent(region->file->card, &region->pieces))
		return -EOPNOTSUPP;
	region->table_bytes = PAGE_ALIGN(pages * sizeof(*region->table));
	err = strata_charge(&region->pinned.charge, 1UL << get_order(region->table_bytes));
	if (err)
		return err;
	region->table = dma_alloc_coherent(dev, region->table_bytes, &region->table_bus,
					   GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
	if (!region->table)
		return region->table_bytes > PAGE_SIZE ? -E2BIG : -ENOMEM;
	fill_table(region, start, order);

	config->page_table = region->table_bus;
	config->page_order = order;
	config->start = start + offset_in_page(request->base);
	config->limit = config->start + request->size;
	return 0;
}

static void unmap(struct strata_region *region)
{
	struct device *dev = region->file->card->bus_dev;

	if (region->linear_bytes) {
		strata_memory_release(region->file->card, region->index, region->linear_address,
				      region->linear_bytes);
		return;
	}
	if (region->table)
		dma_free_coherent(dev, region->table_bytes, region->table, region->table_bus);
	dma_unmap_sgtable(dev, &region->pieces, direction(region), 0);
}

/* Gives the region a key in its file's domain, and tells the card. */
static int enter(struct strata_region *region, struct strata_nic_region_config *config)
{
	struct strata_file *file = region->file;
	struct strata_card *card = file->card;
	int err;

	err = xa_alloc_cyclic(&card->regions, &region->index, region,
			      XA_LIMIT(0, card->region_count - 1), &card->next_region, GFP_KERNEL);
	if (err < 0)
		return err == -EBUSY ? -ENOSPC : err;

	region->key = (get_random_u32() & ~(card->region_count - 1)) | region->index;
	config->key = region->key;
	config->domain = file->domain->id;
	err = strata_card_set(card, STRATA_NIC_COMMAND_SET_REGION, region->index, config,
			      sizeof(*config));
	if (err)
		xa_erase(&card->regions, region->index);
	else
		list_add(&region->link, &file->regions);
	return err;
}

static int install(struct strata_region *region, struct strata_ioctl_region *request)
{
	struct strata_nic_region_config config = {.rights = request->rights};
	int err;

	err = dma_map_sgtable(region->file->card->bus_dev, &region->pieces, direction(region), 0);
	if (err)
		return err;
	err = build_table(region, request, &config) ?: enter(region, &config);
	if (err) {
		unmap(region);
		return err;
	}
	request->address = config.start;
	request->key = region->key;
	return 0;
}

bool strata_are_rights(u32 rights)
{
	return rights && !(rights & ~ALL_RIGHTS);
}

int strata_region_add_linear(struct strata_file *file, u64 address, u64 size, u32 rights, u32 *key)
{
	struct strata_nic_region_config config = {
		.page_table = address, .limit = size, .rights = rights};
	struct strata_region *region;
	int err;

	region = kzalloc(sizeof(*region), GFP_KERNEL_ACCOUNT);
	if (!region)
		return -ENOMEM;
	region->file = file;
	region->linear_address = address;
	region->linear_bytes = size;
	err = enter(region, &config);
	if (err)
		kfree(region);
	else
		*key = region->key;
	return err;
}

/* The bus address of a byte in a linear region of the file's domain, or 0. */
u64 strata_region_address(struct strata_file *file, unsigned long index, u64 offset)
{
	const struct strata_region *region = xa_load(&file->card->regions, index);

	if (!region || region->file->domain != file->domain || offset >= region->linear_bytes)
		return 0;
	return region->linear_address + offset;
}

static void free_region(struct strata_region *region)
{
	if (!region->linear_bytes) {
		sg_free_table(&region->pieces);
		strata_unpin(&region->pinned);
	}
	kfree(region);
}

int strata_region_register(struct strata_file *file, struct strata_ioctl_region *request)
{
	struct strata_region *region;
	unsigned long pages;
	int err;

	if (!request->size || !strata_are_rights(request->rights))
		return -EINVAL;
	if (!access_ok(u64_to_user_ptr(request->base), request->size) || request->size > TASK_SIZE)
		return -EFAULT;
	/* Pin nothing for a call that is bound to fail. */
	err = strata_member_lock(file);
	if (err)
		return err;
	mutex_unlock(&file->card->lock);

	region = kzalloc(sizeof(*region), GFP_KERNEL_ACCOUNT);
	if (!region)
		return -ENOMEM;
	region->file = file;
	pages = DIV_ROUND_UP(offset_in_page(request->base) + request->size, PAGE_SIZE);
	err = strata_pin(&region->pinned, request->base & PAGE_MASK, pages,
			 request->rights & WRITE_RIGHTS);
	if (err)
		goto free;
	err = sg_alloc_table_from_pages_segment(&region->pieces, region->pinned.pages, pages, 0,
						pages * PAGE_SIZE, LARGEST_PAGE,
						GFP_KERNEL_ACCOUNT);
	if (err) {
		region->pieces = (struct sg_table){};
		goto free;
	}

	err = strata_member_lock(file);
	if (err)
		goto free;
	err = install(region, request);
	mutex_unlock(&file->card->lock);
	if (!err)
		return 0;
free:
	free_region(region);
	return err;
}

/* Takes a list of regions from the card. Their pages stay pinned until they are freed. */
static void stop(struct strata_card *card, struct list_head *regions)
{
	static const struct strata_nic_region_config cleared;
	struct strata_region *region;

	if (list_empty(regions))
		return;
	list_for_each_entry(region, regions, link)
		strata_card_set(card, STRATA_NIC_COMMAND_SET_REGION, region->index, &cleared,
				sizeof(cleared));
	strata_card_drain(card);
	list_for_each_entry(region, regions, link) {
		xa_erase(&card->regions, region->index);
		unmap(region);
	}
}

void strata_regions_stop(struct strata_file *file, struct list_head *stopped)
{
	stop(file->card, &file->regions);
	list_splice_init(&file->regions, stopped);
}

void strata_regions_free(struct list_head *regions)
{
	struct strata_region *region, *next;

	list_for_each_entry_safe(region, next, regions, link)
		free_region(region);
}

static struct strata_region *own_region(struct strata_file *file, u32 key)
{
	struct strata_region *region =
		xa_load(&file->card->regions, key % file->card->region_count);

	return region && region->file == file && region->key == key ? region : NULL;
}

/* Its process may have deregistered it already, and so drained the card. */
void strata_region_remove_linear(struct strata_file *file, u32 key)
{
	struct strata_region *region = own_region(file, key);
	LIST_HEAD(stopped);

	if (region && region->linear_bytes)
		list_move(&region->link, &stopped);
	stop(file->card, &stopped);
	strata_regions_free(&stopped);
}

int strata_region_deregister(struct strata_file *file, u32 key)
{
	struct strata_region *region;
	LIST_HEAD(stopped);
	int err;

	err = strata_member_lock(file);
	if (err)
		return err;
	region = own_region(file, key);
	if (region)
		list_move(&region->link, &stopped);
	stop(file->card, &stopped);
	mutex_unlock(&file->card->lock);
	strata_regions_free(&stopped);
	return region ? 0 : -ENOENT;
}
