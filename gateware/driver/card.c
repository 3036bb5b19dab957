// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The card's commands, and the settings that sysfs shows. */
#include <linux/iommu.h>
#include <linux/iopoll.h>
#include <linux/log2.h>
#include <linux/pci.h>

#include "driver.h"

#define RECORD_WORDS (STRATA_NIC_LINE_BYTES / 8)

/* Takes the lock, unless the card is dead or the caller is being killed. */
int strata_card_lock(struct strata_card *card)
{
	if (mutex_lock_killable(&card->lock))
		return -EINTR;
	if (!card->dead)
		return 0;
	mutex_unlock(&card->lock);
	return -ENODEV;
}

/*
 * Nothing can tell the kernel when to copy, so bounce buffers and incoherent caches will not do.
 * Behind an IOMMU, Linux 6.1 says that every address needs a sync, though whole pages never bounce.
 */
bool strata_card_is_coherent(const struct strata_card *card, dma_addr_t address)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(card->bus_dev);

	if (domain && iommu_is_dma_domain(domain))
		return device_iommu_capable(card->bus_dev, IOMMU_CAP_CACHE_COHERENCY);
	return !dma_need_sync(card->bus_dev, address);
}

/* Afterwards its memory may be freed, whatever the card thinks that it is doing. */
void strata_card_kill(struct strata_card *card)
{
	pci_clear_master(card->pci);
	pci_wait_for_pending_transaction(card->pci);
	WRITE_ONCE(card->dead, true);
	wake_up_all(&card->sleepers);
}

int strata_card_await(struct strata_card *card, void __iomem *busy_flag)
{
	u64 busy;

	/* A card that has left the bus reads as all ones. */
	readq_poll_timeout(busy_flag, busy, busy != 1, 20, STRATA_TIMEOUT_MS * USEC_PER_MSEC);
	if (!busy)
		return 0;
	dev_err(card->bus_dev, "the card does not answer; reset it, and bind the driver again\n");
	strata_card_kill(card);
	return -ENODEV;
}

static int wait_until_ready(struct strata_card *card)
{
	return strata_card_await(card, card->registers + STRATA_NIC_REG_COMMAND);
}

int strata_card_command(struct strata_card *card, u32 command, u32 index)
{
	lockdep_assert_held(&card->lock);
	if (card->dead)
		return -ENODEV;
	strata_write(card, STRATA_NIC_REG_COMMAND, (u64)index << 32 | command);
	return wait_until_ready(card);
}

int strata_card_set(struct strata_card *card, u32 command, u32 index, const void *record,
		    size_t size)
{
	u64 words[RECORD_WORDS];
	size_t offset;

	if (card->dead)
		return -ENODEV;
	memcpy(words, record, size);
	for (offset = 0; offset < size; offset += 8)
		strata_write(card, STRATA_NIC_REG_RECORD + offset, words[offset / 8]);
	return strata_card_command(card, command, index);
}

int strata_card_inspect(struct strata_card *card, u32 command, u32 index, void *record, size_t size)
{
	u64 words[RECORD_WORDS];
	size_t offset;
	int err;

	err = strata_card_command(card, command, index);
	if (err)
		return err;
	for (offset = 0; offset < size; offset += 8)
		words[offset / 8] = strata_read(card, STRATA_NIC_REG_RECORD + offset);
	memcpy(record, words, size);
	return 0;
}

/* It cannot fail to end the DMA: a card that does not answer is taken off the bus. */
void strata_card_drain(struct strata_card *card)
{
	strata_card_command(card, STRATA_NIC_COMMAND_DRAIN, 0);
}

static void clear_tables(struct strata_card *card)
{
	u32 i;

	for (i = 0; i < RECORD_WORDS; i++)
		strata_write(card, STRATA_NIC_REG_RECORD + 8 * i, 0);
	for (i = 0; i < card->queue_count; i++) {
		strata_card_command(card, STRATA_NIC_COMMAND_SET_QUEUE, i);
		card->slots[i].settling = true;
	}
	for (i = 0; i < card->region_count; i++)
		strata_card_command(card, STRATA_NIC_COMMAND_SET_REGION, i);
	for (i = 0; i < card->channel_count; i++) {
		strata_card_command(card, STRATA_NIC_COMMAND_CLOSE_CHANNEL, i);
		card->channels[i].state = STRATA_SETTLING;
	}
}

static int read_sizes(struct strata_card *card)
{
	const u64 expected = (u64)STRATA_NIC_ABI_VERSION << 32 | STRATA_NIC_MAGIC;
	const u32 pages = (STRATA_NIC_BAR_BYTES - STRATA_NIC_DOORBELL_PAGES) / PAGE_SIZE;
	u64 identity = strata_read(card, STRATA_NIC_REG_IDENTITY);

	if (identity != expected)
		return dev_err_probe(card->bus_dev, -ENODEV,
				     "its identity is %#llx, not %#llx; load matching gateware\n",
				     identity, expected);

	card->queue_count = strata_read(card, STRATA_NIC_REG_QUEUES);
	card->channel_count = strata_read(card, STRATA_NIC_REG_CHANNELS);
	card->region_count = strata_read(card, STRATA_NIC_REG_REGIONS);
	if (!card->queue_count || card->queue_count > pages ||
	    !is_power_of_2(card->channel_count) || card->channel_count > SZ_64K ||
	    !is_power_of_2(card->region_count))
		return dev_err_probe(card->bus_dev, -ENODEV, "its table sizes are impossible\n");
	return 0;
}

/* Leaves the card with empty tables, and lets it do DMA. */
int strata_card_start(struct strata_card *card)
{
	int err;

	pci_clear_master(card->pci);
	err = read_sizes(card) ?: wait_until_ready(card) ?: strata_options_start(card);
	if (err)
		return err;

	card->slots = kvcalloc(card->queue_count, sizeof(*card->slots), GFP_KERNEL);
	card->channels = kvcalloc(card->channel_count, sizeof(*card->channels), GFP_KERNEL);
	if (!card->slots || !card->channels)
		return -ENOMEM;

	/* A reset and a clean removal both leave no address. A crashed kernel leaves its tables. */
	strata_write(card, STRATA_NIC_PLAIN_ENABLE, 0);
	if (strata_read(card, STRATA_NIC_REG_MAC)) {
		dev_info(card->bus_dev, "clearing what an earlier driver left\n");
		strata_platform_clear(card);
		clear_tables(card);
	}
	strata_write(card, STRATA_NIC_REG_IP, 0);
	if (card->dead)
		return -ENODEV;
	pci_set_master(card->pci);
	return strata_card_command(card, STRATA_NIC_COMMAND_DRAIN, 0);
}

void strata_card_info(struct strata_card *card, struct strata_ioctl_info *info)
{
	info->mac = strata_read(card, STRATA_NIC_REG_MAC);
	info->ip = READ_ONCE(card->ip);
	info->abi_version = STRATA_NIC_ABI_VERSION;
	info->features = STRATA_FEATURE_OPTIONS;
	info->queues = card->queue_count;
	info->channels = card->channel_count;
	info->regions = card->region_count;
	info->state_bytes = strata_read(card, STRATA_NIC_REG_STATE_BYTES);
	info->mtu_order = strata_read(card, STRATA_NIC_REG_MTU_ORDER);
	info->tick_cycles = strata_read(card, STRATA_NIC_REG_TICK_CYCLES);
	info->give_up_ticks = strata_read(card, STRATA_NIC_REG_GIVE_UP_TICKS);
}

void strata_card_counters(struct strata_card *card, struct strata_ioctl_counters *counters)
{
	unsigned int i;

	BUILD_BUG_ON(STRATA_NIC_COUNTER_COUNT > ARRAY_SIZE(counters->values));
	counters->cycles = strata_read(card, STRATA_NIC_REG_TIME);
	for (i = 0; i < STRATA_NIC_COUNTER_COUNT; i++)
		counters->values[i] = strata_read(card, STRATA_NIC_REG_COUNTERS + 8 * i);
}

struct setting {
	struct device_attribute attribute;
	unsigned int offset;
	u32 least;
	u32 most;
};

static ssize_t setting_show(struct device *dev, struct device_attribute *attribute, char *text)
{
	const struct setting *setting = container_of(attribute, struct setting, attribute);

	return sysfs_emit(text, "%llu\n", strata_read(dev_get_drvdata(dev), setting->offset));
}

/* Jobs read the settings when they start, so none may change under one. */
static ssize_t setting_store(struct device *dev, struct device_attribute *attribute,
			     const char *text, size_t length)
{
	const struct setting *setting = container_of(attribute, struct setting, attribute);
	struct strata_card *card = dev_get_drvdata(dev);
	u32 value;
	int err;

	if (kstrtou32(text, 0, &value) || value < setting->least || value > setting->most)
		return -EINVAL;
	err = strata_card_lock(card);
	if (err)
		return err;
	if (xa_empty(&card->domains))
		strata_write(card, setting->offset, value);
	else
		err = -EBUSY;
	mutex_unlock(&card->lock);
	return err ?: length;
}

#define SETTING(name, ...) \
	static struct setting name = {__ATTR(name, 0644, setting_show, setting_store), __VA_ARGS__}

SETTING(mtu_order, STRATA_NIC_REG_MTU_ORDER, 8, 12);
SETTING(tick_cycles, STRATA_NIC_REG_TICK_CYCLES, 1024, SZ_1M);
SETTING(give_up_ticks, STRATA_NIC_REG_GIVE_UP_TICKS, 0, U16_MAX);
SETTING(network, STRATA_NIC_REG_NETWORK, 0, 7);

static struct attribute *settings[] = {
	&mtu_order.attribute.attr,
	&tick_cycles.attribute.attr,
	&give_up_ticks.attribute.attr,
	&network.attribute.attr,
	NULL,
};

static const struct attribute_group settings_group = {.attrs = settings};

const struct attribute_group *strata_card_groups[] = {&settings_group, NULL};
