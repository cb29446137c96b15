"""The kernel's walls around a run: Landlock for files, seccomp for system calls, and no privileges."""

import ctypes
import errno
import os
import site
import socket
import struct
import sys
import tempfile
import termios
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyseccomp as seccomp
from landlockpy import AccessFS, Ruleset, Scope

from bdt_course.grading.sandbox.probe import scopes_signals
from bdt_course.materials import PACKAGE, materials_root

_READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
_READ = _READ_FILE | AccessFS.READ_DIR
_WRITE = (
    AccessFS.WRITE_FILE
    | AccessFS.TRUNCATE
    | AccessFS.REMOVE_DIR
    | AccessFS.REMOVE_FILE
    | AccessFS.MAKE_DIR
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_SYM
    | AccessFS.REFER
)

_SOFTWARE = ("bin", "lib", "lib64", "libexec", "share", "pyvenv.cfg")
_SYSTEM = """/etc/ld.so.cache /etc/localtime /etc/fonts /etc/mime.types /etc/os-release /dev/urandom /dev/random
    /dev/zero /sys/devices/system/cpu /sys/fs/cgroup"""
_PROC = "/proc/self /proc/cpuinfo /proc/meminfo /proc/stat"

_ALLOWED = """read write readv writev pread64 pwrite64 preadv pwritev close close_range lseek sendfile copy_file_range
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents
    getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink
    symlinkat ftruncate fsync fdatasync flock umask dup dup2 dup3 pipe pipe2 mmap munmap mremap mprotect madvise msync
    brk mbind get_mempolicy membarrier futex futex_waitv set_robust_list set_tid_address rseq arch_prctl poll ppoll
    select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd2 sendto recvfrom
    sendmsg recvmsg getsockname getsockopt shutdown rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend
    rt_sigtimedwait rt_sigpending sigaltstack restart_syscall pause alarm setitimer getitimer nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom getcpu sched_yield
    sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min getpriority
    getpid getppid gettid getuid geteuid getgid getegid getgroups getresuid getresgid getpgrp getpgid getsid fork vfork
    execve wait4 waitid exit exit_group"""
# Landlock does not guard modes, owners and times, and a run must stay in its process group to be ended with it.
# Honest code such as shutil.copy makes these calls in passing, so they succeed and do nothing.
_IGNORED = "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat setsid setpgid"
# shutil copies these attributes, and does without them only if it is told that the file system has none.
_UNSUPPORTED = "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr"
_REFUSED = "socket connect bind listen"
_NAMESPACES = 0x7E020000
_SECCOMP = seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp")
_SET_FILTER, _NEW_LISTENER, _ASK_THE_TEMPLATE = 1, 8, 0x7FC00000

_libc = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """Prepared once in the template, and entered by each fork."""

    def __init__(self, scratch: Path, private: Sequence[str], readable: Sequence[str]) -> None:
        self._scoped = scopes_signals()
        self._ruleset = Ruleset(scoped=Scope.SIGNAL if self._scoped else Scope.NONE)
        roots = _software_folders() + [Path(path) for path in (*_SYSTEM.split(), "/proc", *readable)]
        hidden = [path.resolve() for path in (*map(Path, private), materials_root(), *_installed_solutions())]
        for root in dict.fromkeys(path.resolve() for path in roots if path.exists()):
            for path, access in _all_but(root, hidden):
                self._ruleset.allow_path(path, access)
        self._ruleset.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        self._ruleset.allow_path(scratch, _READ | _WRITE)
        outside_proc = [p for p in Path("/").iterdir() if p.name != "proc" and p.is_dir() and not p.is_symlink()]
        self._second_layer = {
            str(path): _READ | AccessFS.REFER if path.is_dir() else _READ_FILE
            for path in (*outside_proc, *filter(Path.exists, map(Path, _PROC.split())))
        }
        self._filter = _system_call_filter(seccomp.ALLOW if self._scoped else _ASK_THE_TEMPLATE)

    def enter(self, handover: socket.socket) -> None:
        """If signals need the template's ruling, the means to give it is sent on ``handover``."""
        # Only now is there a /proc/self to name, so a second layer narrows /proc to it.
        with Ruleset(handled_fs=_READ | AccessFS.REFER) as layer:
            for path, access in self._second_layer.items():
                layer.allow_path(path, access)
            layer.restrict()
        self._ruleset.restrict()
        self._ruleset.close()
        _check(_libc.capset(struct.pack("Ii", 0x20080522, 0), bytes(24)))
        if self._scoped:
            _load(self._filter, 0)
            return
        try:
            listener = _load(self._filter, _NEW_LISTENER)
        except OSError:
            # A process has one listener at most, and a container may have taken it.
            _load(_system_call_filter(seccomp.ERRNO(errno.EPERM)), 0)
        else:
            socket.send_fds(handover, [b"l"], [listener])
            os.close(listener)


def _load(rules: bytes, flags: int) -> int:
    instructions = ctypes.create_string_buffer(rules)
    program = struct.pack("HP", len(rules) // 8, ctypes.addressof(instructions))
    return _check(_libc.syscall(*map(ctypes.c_long, (_SECCOMP, _SET_FILTER, flags)), program))


def _software_folders() -> list[Path]:
    prefixes = ("/", "/usr", "/usr/local", sys.prefix, sys.base_prefix)
    packages = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    folders = [Path(prefix, name) for prefix in prefixes for name in _SOFTWARE]
    return [*folders, *map(Path, [*site.getsitepackages(), *packages]), PACKAGE]


def _installed_solutions() -> Iterator[Path]:
    """The answers that any readable installation of this package carries."""
    for folder in _software_folders():
        for pattern in ("bdt_course/course", "python3*/*-packages/bdt_course/course"):
            yield from folder.glob(pattern)


def _all_but(path: Path, hidden: list[Path]) -> Iterator[tuple[Path, AccessFS]]:
    """Landlock can only allow, so a folder with something hidden in it is allowed piece by piece."""
    if path in hidden:
        return
    if not any(secret.is_relative_to(path) for secret in hidden):
        yield path, _READ if path.is_dir() else _READ_FILE
        return
    if path == PACKAGE or any(path == Path(entry).resolve() for entry in sys.path):
        yield path, AccessFS.READ_DIR
    for child in path.iterdir():
        if not child.is_symlink():
            yield from _all_but(child, hidden)


def _system_call_filter(on_signal: int) -> bytes:
    """All that is not listed fails as if the kernel lacked it, which libraries know how to handle."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def add(action: int, names: str, *conditions: seccomp.Arg) -> None:
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
                rules.add_rule(action, name, *conditions)

    def masked(argument: int, mask: int, value: int) -> seccomp.Arg:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    add(seccomp.ALLOW, _ALLOWED)
    add(seccomp.ERRNO(0), _IGNORED)
    add(seccomp.ERRNO(errno.ENOTSUP), _UNSUPPORTED)
    add(seccomp.ERRNO(errno.EPERM), _REFUSED)
    add(seccomp.ALLOW, "clone", masked(0, _NAMESPACES, 0))
    add(seccomp.ALLOW, "prlimit64", seccomp.Arg(2, seccomp.EQ, 0))
    # A stream pair cannot be pointed at any other socket. asyncio needs one.
    add(seccomp.ALLOW, "socketpair", masked(0, 0xFFFFFFFF, socket.AF_UNIX), masked(1, 0xF, socket.SOCK_STREAM))
    for request in (termios.FIONBIO, termios.FIONREAD, termios.FIOCLEX, termios.FIONCLEX, termios.TCGETS):
        add(seccomp.ALLOW, "ioctl", masked(1, 0xFFFFFFFF, request))
    # Duplicating, flags and locks, but not the commands that send signals.
    for command in (*range(8), 1030):
        add(seccomp.ALLOW, "fcntl", masked(1, 0xFFFFFFFF, command))
    # Early versions of Landlock let a file that is opened for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
            add(seccomp.ALLOW, name, masked(flags, mask, value))
    add(on_signal, "kill tkill tgkill")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _check(status: int) -> int:
    if status < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return status
