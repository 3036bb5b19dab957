/* What the two files of the PCIe device share. */
#ifndef STRATA_TRANSPORTS_FPGA_DEVICE_PCI_H
#define STRATA_TRANSPORTS_FPGA_DEVICE_PCI_H

#include "gateware/driver/strata_nic_ioctl.h"
#include "transports/fpga/device_groups.h"

/* These give 0, or an error as device.h words it. A mapping goes anywhere if `*address` is NULL. */
int strata_pci_ask(const struct strata_fpga_device *device, unsigned long command, void *request);
int strata_pci_map(const struct strata_fpga_device *device, void **address, size_t size,
                   uint64_t offset);

/* Doorbell pages are write-combining, so stores to them neither keep their order nor leave the CPU
 * unless they are made to. This pairs with the bus, which keeps order from there on. */
static inline void strata_pci_flush_stores(void)
{
#if defined(__x86_64__)
    __asm__ volatile("sfence" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("dsb st" ::: "memory");
#else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

/* The same for loads too. On x86-64 a compiler's fence may be a locked instruction instead. */
static inline void strata_pci_order_accesses(void)
{
#if defined(__x86_64__)
    __asm__ volatile("mfence" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("dsb sy" ::: "memory");
#else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

/* The operations that need one of the card's options. */
int strata_pci_survey_memory(struct strata_fpga_device *device, struct strata_fpga_memory_use *use);
int strata_pci_allocate_memory(struct strata_fpga_device *device, size_t size, unsigned rights,
                               struct strata_fpga_memory *memory);
int strata_pci_map_memory(struct strata_fpga_device *device, uint32_t key, void *address,
                          size_t size);
void strata_pci_await_stores(struct strata_fpga_device *device,
                             const struct strata_fpga_queue *queue);
int strata_pci_open_store_window(struct strata_fpga_device *device,
                                 struct strata_fpga_queue *queue);
void strata_pci_store(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                      uint32_t offset, uint64_t value, size_t size);
extern const struct strata_fpga_group_ops strata_pci_groups;

#endif
