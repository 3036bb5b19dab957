/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * What the module's files share.
 *
 * One mutex, the card's, guards its tables and commands, and every file's lists. Page faults take
 * it, so whoever holds it must not touch or pin user memory. Nor does its holder take the RTNL or
 * a page's lock.
 */
#ifndef STRATA_NIC_DRIVER_H
#define STRATA_NIC_DRIVER_H

#include <linux/cdev.h>
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/mmu_notifier.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/xarray.h>

#include "strata_nic_abi.h"
#include "strata_nic_ioctl.h"

#if PAGE_SHIFT != 12 || !defined(__LITTLE_ENDIAN) || BITS_PER_LONG != 64
#error "The Strata NIC needs a 64-bit little-endian kernel with 4 KiB pages"
#endif

#define STRATA_TIMEOUT_MS 30000
#define STRATA_24_BITS 0xffffff

/* Where each kind of mapping starts in the file, in pages. Queues come first. */
#define STRATA_MAP_WINDOWS BIT(24)
#define STRATA_MAP_GROUPS BIT(25)
#define STRATA_MAP_BLOCKS (STRATA_BLOCK_MAP_OFFSET(0) >> PAGE_SHIFT)
#define STRATA_MAP_BLOCK_PAGES STRATA_MAP_BLOCKS

/* A job's share of one card. */
struct strata_domain {
	u32 id;
	unsigned int members;
	kuid_t user;
	struct strata_ioctl_join name;
};

enum strata_channel_state {
	STRATA_FREE,
	STRATA_RESERVED,
	STRATA_OPEN,
	STRATA_CLOSED,
	STRATA_SETTLING, /* its domain has gone, but the card may have work left on it */
};

struct strata_channel {
	enum strata_channel_state state;
	struct strata_domain *domain;
	u32 qp;
	u32 peer_ip;
	u32 peer_qp;
};

/*
 * A queue's index. Late completions are told apart only by an epoch, which wraps. So the index of
 * a closed queue stays its domain's until that has gone and its channels have settled.
 */
struct strata_queue_slot {
	const struct strata_domain *holder;
	bool settling;
	u8 epoch;
};

/* A window or a group. */
struct strata_grant {
	struct strata_file *file; /* NULL if it is free */
	u32 queue;
	u32 key; /* of a group's region */
};

/* It outlives the PCI device for as long as a file is open. */
struct strata_card {
	struct device dev;
	struct cdev cdev;
	struct pci_dev *pci;
	struct device *bus_dev;
	void __iomem *registers;
	phys_addr_t doorbells;
	struct net_device *netdev;
	u32 ip; /* changed under the RTNL */
	wait_queue_head_t sleepers;

	u32 queue_count;
	u32 channel_count;
	u32 region_count;

	u32 options;
	u32 window_count;
	bool has_groups;
	void __iomem *application;
	phys_addr_t memory_bar;
	phys_addr_t window_bar;
	phys_addr_t group_pages;
	struct gen_pool *memory; /* NULL if it has none */

	struct mutex lock;
	bool dead; /* removed, or silent: it gets no more commands and does no more DMA */
	struct list_head files;
	struct xarray domains;
	struct xarray queues;
	struct xarray regions;
	u32 next_domain;
	u32 next_region;
	struct strata_queue_slot *slots;
	struct strata_channel *channels;
	struct strata_grant windows[STRATA_NIC_WINDOW_COUNT];
	struct strata_grant groups[STRATA_NIC_GROUP_COUNT];
};

/* An open file. It serves the address space that opened it, and no other. */
struct strata_file {
	struct strata_card *card;
	struct list_head link;
	struct mmu_notifier owner;
	struct address_space *mapping;
	struct strata_domain *domain;
	struct list_head queues;
	struct list_head regions;
	struct page *sink; /* takes the place of a window or group that is gone */
};

/* Pages that count against a process's RLIMIT_MEMLOCK. */
struct strata_charge {
	struct mm_struct *mm;
	unsigned long pages;
};

struct strata_pinned {
	struct page **pages;
	unsigned long count;
	bool writable;
	struct strata_charge charge;
};

static inline u64 strata_read(const struct strata_card *card, unsigned int offset)
{
	return readq(card->registers + offset);
}

static inline void strata_write(const struct strata_card *card, unsigned int offset, u64 value)
{
	writeq(value, card->registers + offset);
}

/* card.c; all but the first three under the lock */
extern const struct attribute_group *strata_card_groups[];
int strata_card_lock(struct strata_card *card);
bool strata_card_is_coherent(const struct strata_card *card, dma_addr_t address);
int strata_card_start(struct strata_card *card);
void strata_card_kill(struct strata_card *card);
int strata_card_await(struct strata_card *card, void __iomem *busy_flag);
int strata_card_command(struct strata_card *card, u32 command, u32 index);
int strata_card_set(struct strata_card *card, u32 command, u32 index, const void *record,
		    size_t size);
int strata_card_inspect(struct strata_card *card, u32 command, u32 index, void *record,
			size_t size);
void strata_card_drain(struct strata_card *card);
void strata_card_info(struct strata_card *card, struct strata_ioctl_info *info);
void strata_card_counters(struct strata_card *card, struct strata_ioctl_counters *counters);

/* domain.c; all but the first two under the lock */
int strata_channels_reserve(struct strata_file *file, struct strata_ioctl_reserve *request);
int strata_channel_open(struct strata_file *file, const struct strata_ioctl_channel *request);
int strata_channel_close(struct strata_file *file, u32 index);
int strata_channel_inspect(struct strata_card *card, struct strata_ioctl_inspect *request);
bool strata_channels_reap(struct strata_card *card);
void strata_channels_settle(struct strata_card *card);
int strata_domain_join(struct strata_file *file, const struct strata_ioctl_join *name);
void strata_domain_leave(struct strata_file *file);
bool strata_domain_is_visible(const struct strata_domain *domain);

/* file.c */
extern const struct file_operations strata_file_operations;
int strata_member_lock(struct strata_file *file);
void strata_files_revoke(struct strata_card *card, struct list_head *regions);

/* mapping.c */
int strata_mmap(struct file *filp, struct vm_area_struct *vma);
void strata_unmap(struct strata_file *file, unsigned long first_page, unsigned long pages);
vm_fault_t strata_map_uncached(struct vm_fault *vmf, phys_addr_t address);

/* memory.c; under the lock */
int strata_memory_create(struct strata_card *card, u64 bytes);
int strata_memory_survey(struct strata_card *card, struct strata_ioctl_survey *survey);
int strata_memory_allocate(struct strata_file *file, struct strata_ioctl_block *request);
void strata_memory_release(struct strata_card *card, u32 region, u64 address, u64 size);
vm_fault_t strata_memory_fault(struct strata_file *file, struct vm_fault *vmf);

/* netdev.c */
extern struct notifier_block strata_address_notifier;
int strata_netdev_create(struct strata_card *card);
void strata_netdev_interrupt(struct strata_card *card);
bool strata_netdev_is_ready(const struct strata_card *card);
int strata_netdev_resolve(struct strata_card *card, u32 ip, u64 *mac);

/* options.c */
int strata_options_start(struct strata_card *card);
void strata_options_report(struct strata_card *card, struct strata_ioctl_options *report);
u32 strata_channel_flags(const struct strata_card *card);
u32 strata_queue_flags(const struct strata_card *card);

/* pin.c; strata_pin() and strata_unpin() never under the lock */
int strata_charge(struct strata_charge *charge, unsigned long pages);
void strata_uncharge(struct strata_charge *charge);
int strata_pin(struct strata_pinned *pinned, unsigned long start, unsigned long count,
	       bool writable);
void strata_unpin(struct strata_pinned *pinned);

/* platform.c; under the lock */
int strata_window_open(struct strata_file *file, struct strata_ioctl_window *request);
int strata_group_open(struct strata_file *file, struct strata_ioctl_group *request);
int strata_group_close(struct strata_file *file, u32 index);
void strata_platform_stop(struct strata_card *card, u32 queue);
void strata_platform_clear(struct strata_card *card);
vm_fault_t strata_platform_fault(struct strata_file *file, struct vm_fault *vmf);

/* queue.c; all but the first under the lock */
int strata_queue_sleep(struct strata_file *file, const struct strata_ioctl_sleep *request);
int strata_queue_open(struct strata_file *file, struct strata_ioctl_queue *request, u32 flags);
int strata_queue_binding(struct strata_file *file, u32 index, struct strata_nic_binding *binding,
			 dma_addr_t *memory);
int strata_queue_may_map(struct strata_file *file, const struct vm_area_struct *vma);
vm_fault_t strata_queue_fault(struct strata_file *file, struct vm_fault *vmf);
int strata_queue_close(struct strata_file *file, u32 index);
int strata_queue_inspect(struct strata_card *card, struct strata_ioctl_inspect *request);
void strata_queues_stop(struct strata_file *file);
void strata_queues_forget(struct strata_file *file);

/* region.c; all but the first three under the lock */
int strata_region_register(struct strata_file *file, struct strata_ioctl_region *request);
int strata_region_deregister(struct strata_file *file, u32 key);
void strata_regions_free(struct list_head *regions);
void strata_regions_stop(struct strata_file *file, struct list_head *stopped);
bool strata_are_rights(u32 rights);
int strata_region_add_linear(struct strata_file *file, u64 address, u64 size, u32 rights, u32 *key);
void strata_region_remove_linear(struct strata_file *file, u32 key);
u64 strata_region_address(struct strata_file *file, unsigned long index, u64 offset);

#endif
