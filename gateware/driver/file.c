// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* /dev/strata_nicN: what an open file holds, its ioctls, and taking everything back. */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "driver.h"

/* As strata_card_lock(), for a file that must have joined a domain. */
int strata_member_lock(struct strata_file *file)
{
	int err = strata_card_lock(file->card);

	if (err || file->domain)
		return err;
	mutex_unlock(&file->card->lock);
	return -ENOTCONN;
}

/* Ends the card's work for a file. The caller frees `regions` once it has dropped the lock. */
static void revoke(struct strata_file *file, struct list_head *regions)
{
	if (!file->domain)
		return;
	strata_queues_stop(file);
	strata_regions_stop(file, regions);
	strata_domain_leave(file);
	/* Other members' blocks; they map theirs again. */
	if (file->card->memory)
		strata_unmap(file, STRATA_MAP_BLOCKS, 0);
}

void strata_files_revoke(struct strata_card *card, struct list_head *regions)
{
	struct strata_file *file;

	list_for_each_entry(file, &card->files, link)
		revoke(file, regions);
}

static void leave(struct strata_file *file, bool for_good)
{
	LIST_HEAD(regions);

	mutex_lock(&file->card->lock);
	revoke(file, &regions);
	strata_queues_forget(file);
	if (for_good)
		list_del_init(&file->link);
	mutex_unlock(&file->card->lock);
	strata_regions_free(&regions);
}

/*
 * Runs when the file closes or its owner's address space ends, whichever is first. A child that
 * inherited the descriptor must not keep a dead parent's memory pinned and open to the network.
 */
static void owner_left(struct mmu_notifier *owner, struct mm_struct *mm)
{
	leave(container_of(owner, struct strata_file, owner), true);
}

static const struct mmu_notifier_ops owner_operations = {.release = owner_left};

/* The open file holds the cdev, which holds the card. */
static int strata_open(struct inode *inode, struct file *filp)
{
	struct strata_card *card = container_of(inode->i_cdev, struct strata_card, cdev);
	struct strata_file *file;
	int err;

	if (!current->mm)
		return -EINVAL;
	file = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);
	if (!file)
		return -ENOMEM;
	file->card = card;
	file->mapping = filp->f_mapping;
	file->owner.ops = &owner_operations;
	INIT_LIST_HEAD(&file->link);
	INIT_LIST_HEAD(&file->queues);
	INIT_LIST_HEAD(&file->regions);

	err = mmu_notifier_register(&file->owner, current->mm);
	if (err)
		goto free_file;
	err = strata_card_lock(card);
	if (err)
		goto unregister;
	list_add(&file->link, &card->files);
	mutex_unlock(&card->lock);
	filp->private_data = file;
	return nonseekable_open(inode, filp);

unregister:
	mmu_notifier_unregister(&file->owner, current->mm);
free_file:
	kfree(file);
	return err == -EINTR ? -ERESTARTSYS : err;
}

static int strata_release(struct inode *inode, struct file *filp)
{
	struct strata_file *file = filp->private_data;

	mmu_notifier_unregister(&file->owner, file->owner.mm);
	if (file->sink)
		__free_page(file->sink);
	kfree(file);
	return 0;
}

union request {
	struct strata_ioctl_info info;
	struct strata_ioctl_counters counters;
	struct strata_ioctl_inspect inspect;
	struct strata_ioctl_join join;
	struct strata_ioctl_reserve reserve;
	struct strata_ioctl_channel channel;
	struct strata_ioctl_region region;
	struct strata_ioctl_queue queue;
	struct strata_ioctl_sleep sleep;
	struct strata_ioctl_options options;
	struct strata_ioctl_survey survey;
	struct strata_ioctl_flagged_queue flagged;
	struct strata_ioctl_block block;
	struct strata_ioctl_window window;
	struct strata_ioctl_group group;
	u32 number;
};

static int serve_member(struct strata_file *file, unsigned int command, union request *request)
{
	switch (command) {
	case STRATA_IOCTL_CLOSE_CHANNEL:
		return strata_channel_close(file, request->number);
	case STRATA_IOCTL_OPEN_QUEUE:
		return strata_queue_open(file, &request->queue, 0);
	case STRATA_IOCTL_OPEN_FLAGGED_QUEUE:
		if (request->flagged.reserved)
			return -EINVAL;
		return strata_queue_open(file, &request->flagged.queue, request->flagged.flags);
	case STRATA_IOCTL_CLOSE_QUEUE:
		return strata_queue_close(file, request->number);
	case STRATA_IOCTL_OPEN_WINDOW:
		return strata_window_open(file, &request->window);
	case STRATA_IOCTL_OPEN_GROUP:
		return strata_group_open(file, &request->group);
	case STRATA_IOCTL_CLOSE_GROUP:
		return strata_group_close(file, request->number);
	default:
		return -ENOTTY;
	}
}

static int serve_locked(struct strata_file *file, unsigned int command, union request *request)
{
	switch (command) {
	case STRATA_IOCTL_INFO:
		strata_card_info(file->card, &request->info);
		return 0;
	case STRATA_IOCTL_COUNTERS:
		strata_card_counters(file->card, &request->counters);
		return 0;
	case STRATA_IOCTL_INSPECT_QUEUE:
		return strata_queue_inspect(file->card, &request->inspect);
	case STRATA_IOCTL_INSPECT_CHANNEL:
		return strata_channel_inspect(file->card, &request->inspect);
	case STRATA_IOCTL_JOIN:
		return strata_domain_join(file, &request->join);
	case STRATA_IOCTL_OPTIONS:
		strata_options_report(file->card, &request->options);
		return 0;
	case STRATA_IOCTL_SURVEY_MEMORY:
		return strata_memory_survey(file->card, &request->survey);
	default:
		return file->domain ? serve_member(file, command, request) : -ENOTCONN;
	}
}

/* Those that may wait for long take the lock themselves. */
static int serve(struct strata_file *file, unsigned int command, union request *request)
{
	int err;

	switch (command) {
	case STRATA_IOCTL_RESERVE_CHANNELS:
		return strata_channels_reserve(file, &request->reserve);
	case STRATA_IOCTL_OPEN_CHANNEL:
		return strata_channel_open(file, &request->channel);
	case STRATA_IOCTL_REGISTER:
		return strata_region_register(file, &request->region);
	case STRATA_IOCTL_ALLOCATE:
		return strata_memory_allocate(file, &request->block);
	case STRATA_IOCTL_DEREGISTER:
		return strata_region_deregister(file, request->number);
	case STRATA_IOCTL_SLEEP:
		return strata_queue_sleep(file, &request->sleep);
	case STRATA_IOCTL_LEAVE:
		leave(file, false);
		return 0;
	}

	err = strata_card_lock(file->card);
	if (err)
		return err;
	err = serve_locked(file, command, request);
	mutex_unlock(&file->card->lock);
	return err;
}

#define KNOWN(name) [_IOC_NR(STRATA_IOCTL_##name)] = STRATA_IOCTL_##name

/* The command as this module knows it, whose structure may be shorter than the caller's, or 0. */
static unsigned int known_command(unsigned int asked)
{
	static const unsigned int commands[] = {
		KNOWN(INFO),
		KNOWN(COUNTERS),
		KNOWN(INSPECT_QUEUE),
		KNOWN(INSPECT_CHANNEL),
		KNOWN(JOIN),
		KNOWN(RESERVE_CHANNELS),
		KNOWN(OPEN_CHANNEL),
		KNOWN(CLOSE_CHANNEL),
		KNOWN(REGISTER),
		KNOWN(DEREGISTER),
		KNOWN(OPEN_QUEUE),
		KNOWN(CLOSE_QUEUE),
		KNOWN(SLEEP),
		KNOWN(LEAVE),
		KNOWN(OPTIONS),
		KNOWN(SURVEY_MEMORY),
		KNOWN(OPEN_FLAGGED_QUEUE),
		KNOWN(ALLOCATE),
		KNOWN(OPEN_WINDOW),
		KNOWN(OPEN_GROUP),
		KNOWN(CLOSE_GROUP),
	};
	unsigned int known;

	if (_IOC_NR(asked) >= ARRAY_SIZE(commands) || _IOC_SIZE(asked) > PAGE_SIZE)
		return 0;
	known = commands[array_index_nospec(_IOC_NR(asked), ARRAY_SIZE(commands))];
	if ((asked ^ known) & ~IOCSIZE_MASK || _IOC_SIZE(asked) < _IOC_SIZE(known))
		return 0;
	return known;
}

static long strata_ioctl(struct file *filp, unsigned int asked, unsigned long argument)
{
	struct strata_file *file = filp->private_data;
	unsigned int command = known_command(asked);
	void __user *user = (void __user *)argument;
	size_t size = _IOC_SIZE(command);
	union request request;
	int err;

	if (!command || size > sizeof(request))
		return -ENOTTY;
	if (current->mm != file->owner.mm)
		return -EPERM;

	memset(&request, 0, sizeof(request));
	if (_IOC_DIR(command) & _IOC_WRITE) {
		err = copy_struct_from_user(&request, size, user, _IOC_SIZE(asked));
		if (err)
			return err;
	}
	err = serve(file, command, &request);
	if (err || !(_IOC_DIR(command) & _IOC_READ))
		return err;
	if (copy_to_user(user, &request, size) || clear_user(user + size, _IOC_SIZE(asked) - size))
		return -EFAULT;
	return 0;
}

const struct file_operations strata_file_operations = {
	.owner = THIS_MODULE,
	.open = strata_open,
	.release = strata_release,
	.unlocked_ioctl = strata_ioctl,
	.mmap = strata_mmap,
};
