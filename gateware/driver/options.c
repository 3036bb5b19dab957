// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The card's options: which of them this board can really use, and what they allow a process. */
#include <linux/pci.h>

#include "driver.h"

#define MEMORY_BAR 2
#define WINDOW_BAR 4

/* Returns how much of the BAR there is. */
static u64 claim_bar(struct strata_card *card, int bar, phys_addr_t *start)
{
	struct pci_dev *pci = card->pci;

	*start = pci_resource_start(pci, bar);
	if (!(pci_resource_flags(pci, bar) & IORESOURCE_MEM) || !pci->resource[bar].parent ||
	    !devm_request_mem_region(&pci->dev, *start, pci_resource_len(pci, bar), KBUILD_MODNAME))
		return 0;
	return pci_resource_len(pci, bar);
}

int strata_options_start(struct strata_card *card)
{
	phys_addr_t first_bar = pci_resource_start(card->pci, 0);
	u64 memory_bytes = claim_bar(card, MEMORY_BAR, &card->memory_bar);
	u64 windows = claim_bar(card, WINDOW_BAR, &card->window_bar) / STRATA_NIC_WINDOW_BYTES;

	card->options = strata_read(card, STRATA_NIC_REG_OPTIONS);
	if (card->options & STRATA_NIC_OPTION_LOAD_STORE)
		card->window_count = min_t(u64, windows, STRATA_NIC_WINDOW_COUNT);
	if (!card->window_count)
		card->options &= ~STRATA_NIC_OPTION_LOAD_STORE;

	card->group_pages = first_bar + STRATA_NIC_GROUP_PAGES;
	card->application =
		devm_ioremap(card->bus_dev, first_bar + STRATA_NIC_APPLICATION_IDENTITY, PAGE_SIZE);
	if (!card->application)
		return -ENOMEM;
	card->has_groups = (card->options & STRATA_NIC_OPTION_APPLICATION) &&
			   readq(card->application) == STRATA_NIC_APPLICATION_COLLECTIVES;

	/* Pause frames need the switch's agreement, so they are left to the administrator. */
	strata_write(card, STRATA_NIC_REG_NETWORK, STRATA_NIC_NETWORK_ECN);

	memory_bytes = min_t(u64, memory_bytes, strata_read(card, STRATA_NIC_MEMORY_BYTES));
	if (memory_bytes)
		return strata_memory_create(card, memory_bytes);
	card->options &= ~STRATA_NIC_OPTION_CARD_MEMORY;
	return 0;
}

void strata_options_report(struct strata_card *card, struct strata_ioctl_options *report)
{
	report->options = card->options;
	report->network = strata_read(card, STRATA_NIC_REG_NETWORK);
	report->ports = strata_read(card, STRATA_NIC_REG_PORTS);
}

u32 strata_channel_flags(const struct strata_card *card)
{
	u32 flags = STRATA_NIC_CHANNEL_VENDOR_OPCODES;

	if (card->options & STRATA_NIC_OPTION_ORDERING)
		flags |= STRATA_NIC_CHANNEL_EXTENDED_OPCODES | STRATA_NIC_CHANNEL_TWIN;
	if (card->options & STRATA_NIC_OPTION_PACKING)
		flags |= STRATA_NIC_CHANNEL_PACKS;
	if (card->options & STRATA_NIC_OPTION_TWO_PORTS)
		flags |= STRATA_NIC_CHANNEL_SECOND_PORT | STRATA_NIC_CHANNEL_FAILOVER;
	return flags;
}

u32 strata_queue_flags(const struct strata_card *card)
{
	if (card->options & STRATA_NIC_OPTION_ORDERING)
		return STRATA_NIC_QUEUE_UNRELIABLE | STRATA_NIC_QUEUE_ISSUE_ORDER;
	return 0;
}
