// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The module's entry points: a card's arrival, its interrupt and its removal. */
#include <linux/genalloc.h>
#include <linux/inetdevice.h>
#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "driver.h"

#define MOST_CARDS 64

static dev_t first_device;
static DEFINE_IDA(numbers);
static struct class strata_class = {.name = KBUILD_MODNAME};

/* The card has one vector, and says in host memory what it was for. */
static irqreturn_t strata_interrupt(int irq, void *data)
{
	struct strata_card *card = data;

	strata_netdev_interrupt(card);
	wake_up_all(&card->sleepers);
	return IRQ_HANDLED;
}

static void free_card(struct device *dev)
{
	struct strata_card *card = container_of(dev, struct strata_card, dev);

	if (card->netdev)
		free_netdev(card->netdev);
	if (card->memory)
		gen_pool_destroy(card->memory);
	xa_destroy(&card->domains);
	xa_destroy(&card->queues);
	xa_destroy(&card->regions);
	kvfree(card->slots);
	kvfree(card->channels);
	kfree(card);
}

static struct strata_card *new_card(struct pci_dev *pci)
{
	struct strata_card *card = kzalloc(sizeof(*card), GFP_KERNEL);

	if (!card)
		return NULL;
	card->pci = pci;
	card->bus_dev = &pci->dev;
	init_waitqueue_head(&card->sleepers);
	mutex_init(&card->lock);
	INIT_LIST_HEAD(&card->files);
	xa_init_flags(&card->domains, XA_FLAGS_ALLOC1);
	xa_init(&card->queues);
	xa_init_flags(&card->regions, XA_FLAGS_ALLOC);

	device_initialize(&card->dev);
	card->dev.class = &strata_class;
	card->dev.parent = &pci->dev;
	card->dev.groups = strata_card_groups;
	card->dev.release = free_card;
	dev_set_drvdata(&card->dev, card);
	cdev_init(&card->cdev, &strata_file_operations);
	card->cdev.owner = THIS_MODULE;
	return card;
}

/* All that this takes is given back when the driver is unbound. */
static int claim_device(struct strata_card *card)
{
	struct pci_dev *pci = card->pci;
	phys_addr_t bar = pci_resource_start(pci, 0);
	int err;

	if (!(pci_resource_flags(pci, 0) & IORESOURCE_MEM) ||
	    pci_resource_len(pci, 0) != STRATA_NIC_BAR_BYTES)
		return dev_err_probe(&pci->dev, -ENODEV, "BAR 0 is not 8 MiB of memory\n");
	err = pcim_enable_device(pci);
	if (err)
		return err;
	if (!devm_request_mem_region(&pci->dev, bar, STRATA_NIC_BAR_BYTES, KBUILD_MODNAME))
		return -EBUSY;
	card->registers = devm_ioremap(&pci->dev, bar, PAGE_SIZE);
	if (!card->registers)
		return -ENOMEM;

	/* Without this, x86 maps the doorbells uncached, and no push arrives in one piece. */
	card->doorbells = bar + STRATA_NIC_DOORBELL_PAGES;
	err = devm_arch_io_reserve_memtype_wc(&pci->dev, card->doorbells,
					      STRATA_NIC_BAR_BYTES - STRATA_NIC_DOORBELL_PAGES);
	if (err)
		return err;

	dma_set_max_seg_size(&pci->dev, UINT_MAX);
	/* Higher bits select the card's own memories, and an IOMMU hands out the top first. */
	return dma_set_mask_and_coherent(&pci->dev, DMA_BIT_MASK(STRATA_NIC_APPLICATION_BIT));
}

static int add_device_file(struct strata_card *card)
{
	int number = ida_alloc_max(&numbers, MOST_CARDS - 1, GFP_KERNEL);
	int err;

	if (number < 0)
		return number;
	card->dev.devt = first_device + number;
	err = dev_set_name(&card->dev, KBUILD_MODNAME "%d", number);
	if (!err)
		err = cdev_device_add(&card->cdev, &card->dev);
	if (err)
		ida_free(&numbers, number);
	return err;
}

/* Files that are still open get ENODEV from now on, and hold nothing of the device. */
static void stop_card(struct strata_card *card)
{
	LIST_HEAD(regions);

	mutex_lock(&card->lock);
	strata_files_revoke(card, &regions);
	strata_channels_settle(card);
	if (!card->dead)
		strata_write(card, STRATA_NIC_REG_MAC, 0);
	strata_card_kill(card);
	mutex_unlock(&card->lock);
	strata_regions_free(&regions);
}

static int strata_probe(struct pci_dev *pci, const struct pci_device_id *id)
{
	struct strata_card *card = new_card(pci);
	int err;

	if (!card)
		return -ENOMEM;
	pci_set_drvdata(pci, card);
	err = claim_device(card);
	if (err)
		goto put_card;

	mutex_lock(&card->lock);
	err = strata_card_start(card);
	mutex_unlock(&card->lock);
	if (err)
		goto put_card;

	err = pci_alloc_irq_vectors(pci, 1, 1, PCI_IRQ_MSIX);
	if (err < 0)
		goto stop;
	err = strata_netdev_create(card);
	if (err)
		goto stop;
	err = pci_request_irq(pci, 0, strata_interrupt, NULL, card, KBUILD_MODNAME);
	if (err)
		goto stop;
	err = register_netdev(card->netdev);
	if (err)
		goto free_irq;
	err = add_device_file(card);
	if (err)
		goto unregister_netdev;

	dev_info(&pci->dev, "%s: %u queues, %u channels, %u regions\n", dev_name(&card->dev),
		 card->queue_count, card->channel_count, card->region_count);
	return 0;

unregister_netdev:
	unregister_netdev(card->netdev);
free_irq:
	pci_free_irq(pci, 0, card);
stop:
	stop_card(card);
put_card:
	put_device(&card->dev);
	return err;
}

static void strata_remove(struct pci_dev *pci)
{
	struct strata_card *card = pci_get_drvdata(pci);

	cdev_device_del(&card->cdev, &card->dev);
	ida_free(&numbers, card->dev.devt - first_device);
	unregister_netdev(card->netdev);
	stop_card(card);
	pci_free_irq(pci, 0, card);
	put_device(&card->dev);
}

/* Placeholders: the project has no vendor ID. */
static const struct pci_device_id strata_ids[] = {{PCI_DEVICE(0x1234, 0x5348)}, {}};
MODULE_DEVICE_TABLE(pci, strata_ids);

static struct pci_driver strata_driver = {
	.name = KBUILD_MODNAME,
	.id_table = strata_ids,
	.probe = strata_probe,
	.remove = strata_remove,
};

static int __init strata_init(void)
{
	int err;

	err = alloc_chrdev_region(&first_device, 0, MOST_CARDS, KBUILD_MODNAME);
	if (err)
		return err;
	err = class_register(&strata_class);
	if (err)
		goto free_numbers;
	err = register_inetaddr_notifier(&strata_address_notifier);
	if (err)
		goto unregister_class;
	err = pci_register_driver(&strata_driver);
	if (!err)
		return 0;

	unregister_inetaddr_notifier(&strata_address_notifier);
unregister_class:
	class_unregister(&strata_class);
free_numbers:
	unregister_chrdev_region(first_device, MOST_CARDS);
	return err;
}

static void __exit strata_exit(void)
{
	pci_unregister_driver(&strata_driver);
	unregister_inetaddr_notifier(&strata_address_notifier);
	class_unregister(&strata_class);
	unregister_chrdev_region(first_device, MOST_CARDS);
}

module_init(strata_init);
module_exit(strata_exit);
MODULE_DESCRIPTION("The Strata NIC, an RDMA card for OpenSHMEM");
MODULE_LICENSE("Dual BSD/GPL");
