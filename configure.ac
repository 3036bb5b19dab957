AC_PREREQ([2.69])
AC_INIT([Strata SHMEM], [0.1.0], [], [strata-shmem])
AC_CONFIG_SRCDIR([include/shmem.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_LN_S
dnl Shared only: the program's data is remapped at start-up, and ours must not move with it.
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

AC_DEFUN([STRATA_REQUIRE],
  [PKG_CHECK_MODULES([$1], [$2], [],
    [AC_MSG_ERROR([$2 was not found; install $3, or add its folder to PKG_CONFIG_PATH])])])
STRATA_REQUIRE([HWLOC], [hwloc >= 2.4], [libhwloc-dev])
STRATA_REQUIRE([NUMA], [numa], [libnuma-dev])
STRATA_REQUIRE([PMIX], [pmix >= 4.1], [libpmix-dev])

AC_SEARCH_LIBS([timer_create], [rt])
AC_CHECK_LIB([dl], [dlopen], [AC_SUBST([DL_LIBS], [-ldl])])

dnl STRATA_OPTIONAL(VARIABLE, option, module, Debian package)
AC_DEFUN([STRATA_OPTIONAL],
  [AC_ARG_WITH([$2],
     [AS_HELP_STRING([--without-$2], [do without $2 (default: use it if found)])])
   version_$2=no
   AS_IF([test "$with_$2" != no],
     [PKG_CHECK_MODULES([$1], [$3], [version_$2=`$PKG_CONFIG --modversion "$3"`],
        [AS_IF([test -n "$with_$2"],
           [AC_MSG_ERROR([$3 was not found; install $4, or add its folder to PKG_CONFIG_PATH])])])])
   AM_CONDITIONAL([HAVE_$1], [test "$version_$2" != no])])
STRATA_OPTIONAL([UCX], [ucx], [ucx >= 1.13], [libucx-dev])
STRATA_OPTIONAL([OFI], [ofi], [libfabric >= 1.11], [libfabric-dev])
STRATA_OPTIONAL([MEMKIND], [memkind], [memkind >= 1.10], [libmemkind-dev])
AM_COND_IF([HAVE_MEMKIND], [AC_DEFINE([HAVE_MEMKIND], [1], [Define if memkind was found.])])

STRATA_OPTIONAL([LIBDW], [libdw], [libdw], [libdw-dev])
AM_COND_IF([HAVE_LIBDW], [AC_DEFINE([HAVE_LIBDW], [1], [Define if libdw was found.])])

AC_ARG_WITH([verilator],
  [AS_HELP_STRING([--without-verilator], [do without the simulated card (default: build it if found)])])
AC_ARG_VAR([VERILATOR], [Verilator 5, which builds the simulated card])
version_verilator=no
AS_IF([test "$with_verilator" != no],
  [AC_PATH_PROG([VERILATOR], [verilator], [false])
   version_verilator=`$VERILATOR --version 2>/dev/null | sed -n 's/^Verilator \(@<:@5-9@:>@@<:@^ @:>@*\).*/\1/p'`
   AS_IF([test -z "$version_verilator" && test -n "$with_verilator"],
     [AC_MSG_ERROR([Verilator 5 was not found; install verilator, or name it with VERILATOR=PATH])])
   : "${version_verilator:=no}"])
AM_CONDITIONAL([HAVE_VERILATOR], [test "$version_verilator" != no])

PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
AC_PATH_PROGS([PYTEST], [pytest-3 pytest], [no])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WARNING_CFLAGS])
AC_SUBST([WERROR])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

cat <<SUMMARY

$PACKAGE_STRING
  prefix                  $prefix
  compilers               $CC, $CXX
  hwloc                   $($PKG_CONFIG --modversion hwloc)
  libnuma                 $($PKG_CONFIG --modversion numa)
  PMIx                    $($PKG_CONFIG --modversion pmix)
  UCX transport           $version_ucx
  libfabric transport     $version_ofi
  memkind                 $version_memkind
  libdw                   $version_libdw
  Verilator (simulator)   $version_verilator
  Check (unit tests)      $have_check
  pytest (other tests)    $PYTEST
SUMMARY
