// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Queues: their memory, the mappings of it and of their doorbells, and sleeping on them. */
#include <linux/dma-mapping.h>
#include <linux/hrtimer.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "driver.h"

/* Of the file's offsets, for each queue. The largest ring has 128 pages. */
#define PAGES_PER_QUEUE 256UL
#define LEAST_RING_ORDER 2
#define MOST_RING_ORDER 15

struct strata_queue {
	struct kref users; /* its file, and sleepers */
	struct rcu_head rcu;
	struct strata_file *file;
	struct list_head link;
	u32 index;
	bool stopped; /* the card has finished with it */
	struct strata_nic_status *status;
	size_t bytes; /* from `status` to the end of the ring */
	dma_addr_t bus;
	struct strata_charge charge;
};

static void free_queue(struct kref *users)
{
	struct strata_queue *queue = container_of(users, struct strata_queue, users);

	if (queue->status)
		free_pages_exact(queue->status, queue->bytes);
	strata_uncharge(&queue->charge);
	kfree_rcu(queue, rcu);
}

static struct strata_queue *own_queue(struct strata_file *file, unsigned long index)
{
	struct strata_queue *queue = xa_load(&file->card->queues, index);

	return queue && queue->file == file ? queue : NULL;
}

static loff_t map_offset(const struct strata_queue *queue)
{
	return queue->index * PAGES_PER_QUEUE * PAGE_SIZE;
}

static void unmap_from_user(const struct strata_queue *queue)
{
	strata_unmap(queue->file, queue->index * PAGES_PER_QUEUE, PAGES_PER_QUEUE);
}

/* Not dma_alloc_coherent(): the memory has to outlast the device, for a process that polls it. */
static int allocate_memory(struct strata_queue *queue, u32 ring_order)
{
	struct device *dev = queue->file->card->bus_dev;
	int err;

	queue->bytes = PAGE_SIZE + PAGE_ALIGN(STRATA_NIC_GRANULE_BYTES << ring_order);
	err = strata_charge(&queue->charge, queue->bytes / PAGE_SIZE);
	if (err)
		return err;
	queue->status = alloc_pages_exact(queue->bytes, GFP_KERNEL_ACCOUNT | __GFP_ZERO |
								__GFP_NOWARN | __GFP_RETRY_MAYFAIL);
	if (!queue->status)
		return -ENOMEM;
	queue->bus = dma_map_single(dev, queue->status, queue->bytes, DMA_BIDIRECTIONAL);
	if (dma_mapping_error(dev, queue->bus))
		return -ENOMEM;
	if (strata_card_is_coherent(queue->file->card, queue->bus))
		return 0;
	dma_unmap_single(dev, queue->bus, queue->bytes, DMA_BIDIRECTIONAL);
	return -EOPNOTSUPP;
}

/* A domain reuses its own first, so that it never holds more than it once had open. */
static int choose_index(struct strata_card *card, const struct strata_domain *domain)
{
	int unheld = -ENOSPC;
	u32 i;

	for (i = 0; i < card->queue_count; i++) {
		const struct strata_queue_slot *slot = &card->slots[i];

		if (slot->holder == domain && !xa_load(&card->queues, i))
			return i;
		if (unheld < 0 && !slot->holder && !slot->settling)
			unheld = i;
	}
	return unheld;
}

int strata_queue_open(struct strata_file *file, struct strata_ioctl_queue *request, u32 flags)
{
	struct strata_nic_queue_config config = {
		.domain = file->domain->id,
		.ring_order = request->ring_order,
		.flags = flags,
	};
	struct strata_card *card = file->card;
	struct strata_queue *queue;
	int index, err;

	if (request->ring_order < LEAST_RING_ORDER || request->ring_order > MOST_RING_ORDER ||
	    (flags & ~strata_queue_flags(card)))
		return -EINVAL;
	strata_channels_reap(card);
	index = choose_index(card, file->domain);
	if (index < 0)
		return index;
	queue = kzalloc(sizeof(*queue), GFP_KERNEL_ACCOUNT);
	if (!queue)
		return -ENOMEM;
	kref_init(&queue->users);
	queue->file = file;
	err = allocate_memory(queue, request->ring_order);
	if (err)
		goto put;

	queue->index = index;
	err = xa_insert(&card->queues, index, queue, GFP_KERNEL);
	if (err)
		goto unmap;
	card->slots[index].holder = file->domain;
	config.memory = queue->bus;
	config.epoch = ++card->slots[index].epoch;
	err = strata_card_set(card, STRATA_NIC_COMMAND_SET_QUEUE, queue->index, &config,
			      sizeof(config));
	if (err)
		goto erase;

	list_add(&queue->link, &file->queues);
	request->index = queue->index;
	request->map_offset = map_offset(queue);
	request->map_bytes = PAGE_SIZE + queue->bytes;
	return 0;

erase:
	xa_erase(&card->queues, queue->index);
unmap:
	dma_unmap_single(card->bus_dev, queue->bus, queue->bytes, DMA_BIDIRECTIONAL);
put:
	kref_put(&queue->users, free_queue);
	return err;
}

/* Takes a list of queues from the card, and leaves an error for whoever still waits on them. */
static void stop(struct strata_card *card, struct list_head *queues)
{
	static const struct strata_nic_queue_config closed;
	struct strata_queue *queue;

	if (list_empty(queues))
		return;
	list_for_each_entry(queue, queues, link) {
		WRITE_ONCE(queue->stopped, true);
		strata_platform_stop(card, queue->index);
		unmap_from_user(queue);
		strata_card_set(card, STRATA_NIC_COMMAND_SET_QUEUE, queue->index, &closed,
				sizeof(closed));
	}
	strata_card_drain(card);
	list_for_each_entry(queue, queues, link) {
		dma_unmap_single(card->bus_dev, queue->bus, queue->bytes, DMA_BIDIRECTIONAL);
		if (!READ_ONCE(queue->status->error))
			WRITE_ONCE(queue->status->error, STRATA_NIC_ERROR_CHANNEL_CLOSED);
	}
	wake_up_all(&card->sleepers);
}

static void forget(struct strata_card *card, struct list_head *stopped)
{
	struct strata_queue *queue, *next;

	list_for_each_entry_safe(queue, next, stopped, link) {
		unmap_from_user(queue);
		xa_erase(&card->queues, queue->index);
		list_del(&queue->link);
		kref_put(&queue->users, free_queue);
	}
}

void strata_queues_stop(struct strata_file *file)
{
	stop(file->card, &file->queues);
}

void strata_queues_forget(struct strata_file *file)
{
	forget(file->card, &file->queues);
}

int strata_queue_close(struct strata_file *file, u32 index)
{
	struct strata_queue *queue = own_queue(file, index);
	LIST_HEAD(closing);

	if (!queue)
		return -ENOENT;
	list_move(&queue->link, &closing);
	stop(file->card, &closing);
	forget(file->card, &closing);
	return 0;
}

int strata_queue_inspect(struct strata_card *card, struct strata_ioctl_inspect *request)
{
	const struct strata_queue *queue = xa_load(&card->queues, request->index);

	if (request->index >= card->queue_count || request->reserved)
		return -EINVAL;
	memset(request->report, 0, sizeof(request->report));
	if (!queue)
		return 0;
	if (!strata_domain_is_visible(queue->file->domain))
		return -EPERM;
	return strata_card_inspect(card, STRATA_NIC_COMMAND_INSPECT_QUEUE, request->index,
				   request->report, sizeof(struct strata_nic_queue_report));
}

static vm_fault_t map_page(struct vm_fault *vmf, const struct strata_queue *queue)
{
	unsigned long first = PHYS_PFN(virt_to_phys(queue->status));
	unsigned long page = vmf->pgoff % PAGES_PER_QUEUE;
	struct vm_area_struct *vma = vmf->vma;

	if (page > queue->bytes / PAGE_SIZE)
		return VM_FAULT_SIGBUS;
	if (page)
		return vmf_insert_pfn(vma, vmf->address, first + page - 1);
	/* Once the card is gone, doorbells land in the useless ring, and the status tells why. */
	if (queue->stopped)
		return vmf_insert_pfn(vma, vmf->address, first + 1);
	return vmf_insert_pfn_prot(vma, vmf->address,
				   PHYS_PFN(queue->file->card->doorbells) + queue->index,
				   pgprot_writecombine(vma->vm_page_prot));
}

vm_fault_t strata_queue_fault(struct strata_file *file, struct vm_fault *vmf)
{
	const struct strata_queue *queue = own_queue(file, vmf->pgoff / PAGES_PER_QUEUE);

	return queue ? map_page(vmf, queue) : VM_FAULT_SIGBUS;
}

int strata_queue_may_map(struct strata_file *file, const struct vm_area_struct *vma)
{
	const struct strata_queue *queue = own_queue(file, vma->vm_pgoff / PAGES_PER_QUEUE);
	unsigned long pages = (vma->vm_end - vma->vm_start) / PAGE_SIZE;

	if (!queue)
		return -ENOENT;
	return vma->vm_pgoff % PAGES_PER_QUEUE + pages > 1 + queue->bytes / PAGE_SIZE ? -EINVAL : 0;
}

/* What ties a window or a group to the queue, and the bus address of its first page. */
int strata_queue_binding(struct strata_file *file, u32 index, struct strata_nic_binding *binding,
			 dma_addr_t *memory)
{
	const struct strata_queue *queue = own_queue(file, index);

	if (!queue || queue->stopped)
		return -ENOENT;
	*binding = (struct strata_nic_binding){
		.flags = STRATA_NIC_BINDING_HOST,
		.domain = file->domain->id,
		.queue_index = queue->index,
		.epoch = file->card->slots[queue->index].epoch,
	};
	*memory = queue->bus;
	return 0;
}

struct sleeper {
	struct wait_queue_entry wait;
	const struct strata_card *card;
	const struct strata_queue *queue;
	u32 completed;
};

static bool has_news(const struct sleeper *sleeper)
{
	const struct strata_nic_status *status = sleeper->queue->status;

	return READ_ONCE(status->completed) != sleeper->completed || READ_ONCE(status->error) ||
	       READ_ONCE(sleeper->card->dead);
}

/* Every queue shares the interrupt, which should wake only those that it concerns. */
static int wake_on_news(struct wait_queue_entry *wait, unsigned int mode, int flags, void *key)
{
	if (!has_news(container_of(wait, struct sleeper, wait)))
		return 0;
	return default_wake_function(wait, mode, flags, key);
}

/* It does without the lock, so that one job's clean-up does not delay another's waits. */
int strata_queue_sleep(struct strata_file *file, const struct strata_ioctl_sleep *request)
{
	ktime_t timeout = min_t(u64, request->timeout_ns, KTIME_MAX);
	struct sleeper sleeper = {.card = file->card, .completed = request->completed};
	struct strata_card *card = file->card;
	struct strata_queue *queue;

	rcu_read_lock();
	queue = own_queue(file, request->index);
	if (queue && !kref_get_unless_zero(&queue->users))
		queue = NULL;
	rcu_read_unlock();
	if (!queue)
		return -ENOENT;

	sleeper.queue = queue;
	init_wait(&sleeper.wait);
	sleeper.wait.func = wake_on_news;
	prepare_to_wait(&card->sleepers, &sleeper.wait, TASK_INTERRUPTIBLE);
	if (!has_news(&sleeper))
		schedule_hrtimeout_range(&timeout, current->timer_slack_ns, HRTIMER_MODE_REL);
	finish_wait(&card->sleepers, &sleeper.wait);
	kref_put(&queue->users, free_queue);
	return READ_ONCE(card->dead) ? -ENODEV : 0;
}
