//! The system calls that a confined host function may make.
//!
//! Landlock decides which files it can read. This leaves it no other way out: it cannot write a
//! file, open a socket, start a process, or signal or trace any but itself.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::io;

use libc::c_long;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// Stands for the process's id, which is not known until it has been forked. No id is this large.
const ITSELF: u32 = 0x7fed_cba9;

#[rustfmt::skip]
const HARMLESS: &[c_long] = {
    use libc::*;
    &[
        // Starting and ending. Another program would be as confined as this one.
        SYS_execve, SYS_exit, SYS_exit_group, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq,
        // Memory.
        SYS_brk, SYS_mmap, SYS_mprotect, SYS_mremap, SYS_munmap, SYS_madvise, SYS_memfd_create,
        // What it has open.
        SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_lseek, SYS_close, SYS_dup3,
        SYS_fstat, SYS_newfstatat, SYS_sendto, SYS_recvfrom, SYS_ppoll,
        // Its own threads and signals.
        SYS_futex, SYS_sched_yield, SYS_sched_getaffinity, SYS_getpid, SYS_gettid,
        SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
        // Time and chance.
        SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday,
        SYS_getrusage, SYS_times, SYS_getrandom,
        #[cfg(target_arch = "x86_64")] SYS_arch_prctl,
        #[cfg(target_arch = "x86_64")] SYS_poll,
    ]
};

pub(super) struct Filter(BpfProgram);

impl Filter {
    /// Any other call fails as if the kernel lacked it, which the C library takes in its stride.
    pub(super) fn new() -> Result<Self, BackendError> {
        let when = |argument, comparison, value: i32| {
            let length = SeccompCmpArgLen::Dword;
            SeccompRule::new(vec![SeccompCondition::new(
                argument,
                length,
                comparison,
                value as u64,
            )?])
        };
        let changing = libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC;
        let mut rules: BTreeMap<_, _> = HARMLESS.iter().map(|&it| (it, Vec::new())).collect();
        rules.extend(
            [
                (
                    libc::SYS_openat,
                    when(2, MaskedEq(changing as u64), libc::O_RDONLY)?,
                ),
                (
                    libc::SYS_clone,
                    when(0, MaskedEq(libc::CLONE_THREAD as u64), libc::CLONE_THREAD)?,
                ),
                (libc::SYS_fcntl, when(1, Eq, libc::F_DUPFD_CLOEXEC)?),
                (libc::SYS_kill, when(0, Eq, ITSELF as i32)?),
                (libc::SYS_tgkill, when(0, Eq, ITSELF as i32)?),
            ]
            .map(|(call, rule)| (call, vec![rule])),
        );
        let refusal = SeccompAction::Errno(libc::ENOSYS as u32);
        let filter = SeccompFilter::new(rules, refusal, SeccompAction::Allow, ARCH.try_into()?)?;
        filter.try_into().map(Self)
    }

    /// Holds this process to it. It allocates nothing, and so may be called between fork and exec.
    pub(super) fn apply(&mut self) -> io::Result<()> {
        for instruction in self.0.iter_mut().filter(|it| it.k == ITSELF) {
            instruction.k = std::process::id();
        }
        seccompiler::apply_filter(&self.0).map_err(|_| io::ErrorKind::Unsupported.into())
    }
}
