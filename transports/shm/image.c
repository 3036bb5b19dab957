/* Reads the executable's program headers. */
#include "transports/shm/image.h"

#include "base/message.h"
#include "base/system.h"

#include <link.h>
#include <pthread.h>

static struct strata_image image;
static pthread_once_t image_once = PTHREAD_ONCE_INIT;

static void extend(struct strata_extent *extent, uintptr_t start, uintptr_t end)
{
    if (extent->size == 0) extent->base = (char *)start;
    extent->size = end - (uintptr_t)extent->base;
}

/* The loader makes these pages read-only once it has relocated them. */
static uintptr_t end_of_relro(const struct dl_phdr_info *program, const ElfW(Phdr) * segment)
{
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &program->dlpi_phdr[i];
        if (header->p_type == PT_GNU_RELRO && header->p_vaddr - segment->p_vaddr < segment->p_memsz)
            return program->dlpi_addr + header->p_vaddr + header->p_memsz;
    }
    return 0;
}

static void add_segment(const struct dl_phdr_info *program, const ElfW(Phdr) * header)
{
    size_t page = strata_system_page_size();
    uintptr_t address = program->dlpi_addr + header->p_vaddr;
    uintptr_t start = strata_align_down(strata_max(address, end_of_relro(program, header)), page);
    uintptr_t end = strata_align_up(address + header->p_memsz, page);
    if (start >= end) return;
    if (image.segment_count == STRATA_IMAGE_SEGMENTS)
        strata_fatal("shmem_init", "the program has more than %d data segments; link it with fewer",
                     STRATA_IMAGE_SEGMENTS);
    image.segments[image.segment_count++] =
        (struct strata_image_segment){{(char *)start, end - start},
                                      (header->p_flags & PF_W) != 0,
                                      strata_max(address + header->p_filesz, start) - start};
    extend(&image.data, start, end);
    image.layout = strata_hash(image.layout, &header->p_vaddr, sizeof header->p_vaddr);
    image.layout = strata_hash(image.layout, &header->p_filesz, sizeof header->p_filesz);
    image.layout = strata_hash(image.layout, &header->p_memsz, sizeof header->p_memsz);
}

static int read_program(struct dl_phdr_info *program, size_t size, void *unused)
{
    (void)size, (void)unused;
    image.layout = STRATA_HASH_SEED;
    int last_writable = -1;
    for (int i = 0; i < program->dlpi_phnum; i++)
        if (program->dlpi_phdr[i].p_type == PT_LOAD && (program->dlpi_phdr[i].p_flags & PF_W))
            last_writable = i;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &program->dlpi_phdr[i];
        if (header->p_type != PT_LOAD) continue;
        uintptr_t address = program->dlpi_addr + header->p_vaddr;
        extend(&image.whole, address, address + header->p_memsz);
        if (i <= last_writable && ((header->p_flags & PF_W) || image.segment_count > 0))
            add_segment(program, header);
    }
    return 1; /* the executable comes first, and libraries' data is not symmetric */
}

static void read_image(void)
{
    dl_iterate_phdr(read_program, NULL);
}

const struct strata_image *strata_image(void)
{
    pthread_once(&image_once, read_image);
    return &image;
}

bool strata_image_is_constant(const void *address, size_t size)
{
    const struct strata_image *program = strata_image();
    size_t offset = strata_extent_offset(&program->whole, address);
    size_t data_start = strata_extent_offset(&program->whole, program->data.base);
    size_t end = offset < data_start ? data_start : program->whole.size;
    return offset - data_start >= program->data.size && offset < end && size <= end - offset;
}
