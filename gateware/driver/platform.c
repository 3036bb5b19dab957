// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Load/store windows and groups of the collectives application. Each belongs to a queue. */
#include <linux/nospec.h>

#include "driver.h"

#define WINDOW_PAGES (STRATA_NIC_WINDOW_BYTES / PAGE_SIZE)

static u64 word_of(struct strata_nic_binding binding, u32 index)
{
	u64 word;

	binding.index = index;
	memcpy(&word, &binding, sizeof(word));
	return word;
}

static int first_free(const struct strata_grant *grants, u32 count)
{
	u32 i;

	for (i = 0; i < count; i++) {
		if (!grants[i].file)
			return i;
	}
	return -ENOSPC;
}

static void bind_window(struct strata_card *card, u32 index, struct strata_nic_binding binding)
{
	if (card->dead)
		return;
	strata_write(card, STRATA_NIC_WINDOW_SET, word_of(binding, index));
	/* The card has taken the write once it answers. */
	strata_read(card, STRATA_NIC_WINDOW_REPORT);
}

static void __iomem *application_register(struct strata_card *card, unsigned int offset)
{
	return card->application + offset_in_page(offset);
}

static int bind_group(struct strata_card *card, u32 index, struct strata_nic_binding binding)
{
	void __iomem *set = application_register(card, STRATA_NIC_GROUP_SET);

	if (card->dead)
		return -ENODEV;
	writeq(word_of(binding, index), set);
	return strata_card_await(card, set);
}

/* An earlier owner's pages, or the sink's, may be mapped at these offsets. */
static void unmap_window(struct strata_file *file, u32 index)
{
	strata_unmap(file, STRATA_MAP_WINDOWS + index * WINDOW_PAGES, WINDOW_PAGES);
}

static void unmap_group(struct strata_file *file, u32 index)
{
	strata_unmap(file, STRATA_MAP_GROUPS + index, 1);
}

static int prepare_sink(struct strata_file *file)
{
	if (!file->sink)
		file->sink = alloc_page(GFP_KERNEL_ACCOUNT | __GFP_ZERO);
	return file->sink ? 0 : -ENOMEM;
}

int strata_window_open(struct strata_file *file, struct strata_ioctl_window *request)
{
	struct strata_card *card = file->card;
	struct strata_nic_binding binding;
	dma_addr_t memory;
	int index, err;

	if (!(card->options & STRATA_NIC_OPTION_LOAD_STORE))
		return -EOPNOTSUPP;
	if (request->reserved)
		return -EINVAL;
	err = strata_queue_binding(file, request->queue, &binding, &memory) ?: prepare_sink(file);
	if (err)
		return err;
	for (index = 0; index < card->window_count; index++) {
		if (card->windows[index].file && card->windows[index].queue == request->queue)
			return -EBUSY;
	}
	index = first_free(card->windows, card->window_count);
	if (index < 0)
		return index;

	bind_window(card, index, binding);
	card->windows[index] = (struct strata_grant){.file = file, .queue = request->queue};
	unmap_window(file, index);
	request->map_offset = (STRATA_MAP_WINDOWS + index * WINDOW_PAGES) * PAGE_SIZE;
	return 0;
}

int strata_group_open(struct strata_file *file, struct strata_ioctl_group *request)
{
	struct strata_card *card = file->card;
	struct strata_nic_binding binding;
	dma_addr_t memory;
	int index, err;

	if (!card->has_groups)
		return -EOPNOTSUPP;
	if (!request->line || request->line >= PAGE_SIZE / STRATA_NIC_LINE_BYTES)
		return -EINVAL;
	err = strata_queue_binding(file, request->queue, &binding, &memory) ?: prepare_sink(file);
	if (err)
		return err;
	index = first_free(card->groups, STRATA_NIC_GROUP_COUNT);
	if (index < 0)
		return index;

	writeq(memory + request->line * STRATA_NIC_LINE_BYTES,
	       application_register(card, STRATA_NIC_GROUP_RESULT));
	err = bind_group(card, index, binding);
	if (!err)
		err = strata_region_add_linear(
			file,
			BIT_ULL(STRATA_NIC_APPLICATION_BIT) + index * STRATA_NIC_GROUP_BOX_BYTES,
			STRATA_NIC_GROUP_BOX_BYTES, STRATA_NIC_RIGHT_REMOTE_WRITE, &request->key);
	if (err) {
		bind_group(card, index, (struct strata_nic_binding){});
		return err;
	}
	card->groups[index] = (struct strata_grant){file, request->queue, request->key};
	unmap_group(file, index);
	request->index = index;
	request->map_offset = (STRATA_MAP_GROUPS + index) * PAGE_SIZE;
	return 0;
}

/* Removing the region drains the card, which keeps a late message out of the next owner's boxes. */
static void close_group(struct strata_card *card, u32 index)
{
	struct strata_grant group = card->groups[index];

	card->groups[index].file = NULL;
	unmap_group(group.file, index);
	bind_group(card, index, (struct strata_nic_binding){});
	strata_region_remove_linear(group.file, group.key);
}

int strata_group_close(struct strata_file *file, u32 index)
{
	if (index >= STRATA_NIC_GROUP_COUNT)
		return -ENOENT;
	index = array_index_nospec(index, STRATA_NIC_GROUP_COUNT);
	if (file->card->groups[index].file != file)
		return -ENOENT;
	close_group(file->card, index);
	return 0;
}

void strata_platform_stop(struct strata_card *card, u32 queue)
{
	u32 i;

	for (i = 0; i < card->window_count; i++) {
		if (!card->windows[i].file || card->windows[i].queue != queue)
			continue;
		unmap_window(card->windows[i].file, i);
		card->windows[i].file = NULL;
		bind_window(card, i, (struct strata_nic_binding){});
	}
	for (i = 0; i < STRATA_NIC_GROUP_COUNT; i++) {
		if (card->groups[i].file && card->groups[i].queue == queue)
			close_group(card, i);
	}
}

/* For what an earlier driver left. */
void strata_platform_clear(struct strata_card *card)
{
	u32 i;

	for (i = 0; i < card->window_count; i++)
		bind_window(card, i, (struct strata_nic_binding){});
	for (i = 0; card->has_groups && i < STRATA_NIC_GROUP_COUNT; i++)
		bind_group(card, i, (struct strata_nic_binding){});
}

/* What a process has lost becomes its sink, so that it lives to read why in the queue's status. */
vm_fault_t strata_platform_fault(struct strata_file *file, struct vm_fault *vmf)
{
	struct strata_card *card = file->card;
	unsigned long page, window;

	if (vmf->pgoff >= STRATA_MAP_GROUPS) {
		page = vmf->pgoff - STRATA_MAP_GROUPS;
		if (page < STRATA_NIC_GROUP_COUNT && card->groups[page].file == file)
			return strata_map_uncached(vmf, card->group_pages + page * PAGE_SIZE);
	} else {
		page = vmf->pgoff - STRATA_MAP_WINDOWS;
		window = page / WINDOW_PAGES;
		if (window < card->window_count && card->windows[window].file == file)
			return strata_map_uncached(vmf, card->window_bar + page * PAGE_SIZE);
	}
	if (!file->sink)
		return VM_FAULT_SIGBUS;
	return vmf_insert_pfn(vmf->vma, vmf->address, page_to_pfn(file->sink));
}
