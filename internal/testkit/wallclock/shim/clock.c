// Go reads the time through the vDSO, and so past any preloaded clock_gettime. It finds the vDSO in the auxiliary
// vector, though, and only after this library's constructor has put another there.
#include <elf.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const volatile int64_t *shift_seconds;

static int shifted_clock_gettime(clockid_t clock, struct timespec *now) {
  int result = clock_gettime(clock, now);
  if (result == 0 && clock == CLOCK_REALTIME) now->tv_sec += *shift_seconds;
  return result;
}

// The least of an ELF image in which Go finds one function.
static struct image {
  Elf64_Ehdr header;
  Elf64_Phdr segments[2];
  Elf64_Dyn dynamic[5];
  Elf64_Sym symbols[2];
  Elf64_Verdef version;
  struct { Elf64_Word buckets, chains, bucket[1], chain[2]; } hash;
  char names[32];
} vdso = {
    .header = {.e_phoff = offsetof(struct image, segments), .e_phnum = 2},
    .segments = {{.p_type = PT_LOAD}, {.p_type = PT_DYNAMIC, .p_offset = offsetof(struct image, dynamic)}},
    .dynamic = {{DT_STRTAB, {offsetof(struct image, names)}},
                {DT_SYMTAB, {offsetof(struct image, symbols)}},
                {DT_HASH, {offsetof(struct image, hash)}},
                {DT_VERDEF, {offsetof(struct image, version)}}},
    .symbols = {[1] = {.st_name = 1, .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), .st_shndx = 1}},
    .version = {.vd_flags = VER_FLG_BASE},
    .hash = {.buckets = 1, .chains = 2, .bucket = {1}},
    .names = "\0__vdso_clock_gettime",
};

__attribute__((constructor)) static void replace_vdso(int argc, char **argv, char **environment) {
  int file = open(getenv("JAUNT_TEST_CLOCK"), O_RDONLY);
  shift_seconds = mmap(NULL, sizeof *shift_seconds, PROT_READ, MAP_SHARED, file, 0);
  if (shift_seconds == MAP_FAILED) abort();
  close(file);

  vdso.symbols[1].st_value = (uintptr_t)shifted_clock_gettime - (uintptr_t)&vdso;
  while (*environment) environment++;
  for (Elf64_auxv_t *entry = (Elf64_auxv_t *)(environment + 1); entry->a_type != AT_NULL; entry++) {
    if (entry->a_type == AT_SYSINFO_EHDR) entry->a_un.a_val = (uintptr_t)&vdso;
  }
}
