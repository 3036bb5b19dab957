// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A file's mappings. Pages are mapped as they are touched, after a look at who has them now. So
 * taking something away is a matter of unmapping its offsets in the file.
 */
#include <linux/version.h>

#include "driver.h"

void strata_unmap(struct strata_file *file, unsigned long first_page, unsigned long pages)
{
	unmap_mapping_range(file->mapping, first_page * PAGE_SIZE, pages * PAGE_SIZE, 1);
}

vm_fault_t strata_map_uncached(struct vm_fault *vmf, phys_addr_t address)
{
	return vmf_insert_pfn_prot(vmf->vma, vmf->address, PHYS_PFN(address),
				   pgprot_noncached(vmf->vma->vm_page_prot));
}

static vm_fault_t fault(struct vm_fault *vmf)
{
	struct strata_file *file = vmf->vma->vm_file->private_data;
	vm_fault_t result;

	if (vmf->vma->vm_mm != file->owner.mm)
		return VM_FAULT_SIGBUS;
	mutex_lock(&file->card->lock);
	if (vmf->pgoff >= STRATA_MAP_BLOCKS)
		result = strata_memory_fault(file, vmf);
	else if (vmf->pgoff >= STRATA_MAP_WINDOWS)
		result = strata_platform_fault(file, vmf);
	else
		result = strata_queue_fault(file, vmf);
	mutex_unlock(&file->card->lock);
	return result;
}

static const struct vm_operations_struct vm_operations = {.fault = fault};

int strata_mmap(struct file *filp, struct vm_area_struct *vma)
{
	const vm_flags_t flags = VM_IO | VM_PFNMAP | VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP;
	struct strata_file *file = filp->private_data;
	int err;

	if (vma->vm_mm != file->owner.mm)
		return -EPERM;
	if (!(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	err = strata_member_lock(file);
	if (err)
		return err;
	if (vma->vm_pgoff < STRATA_MAP_WINDOWS)
		err = strata_queue_may_map(file, vma);
	mutex_unlock(&file->card->lock);
	if (err)
		return err;

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
	vma->vm_flags |= flags;
#else
	vm_flags_set(vma, flags);
#endif
	vma->vm_ops = &vm_operations;
	return 0;
}
