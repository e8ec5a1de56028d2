//! A job object, and the system calls that the standard library lacks.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::Child;
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::{FILETIME, HANDLE, WAIT_TIMEOUT};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SEM_NOOPENFILEERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicAccountingInformation,
    JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    GetThreadTimes, OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_SYNCHRONIZE, PROCESS_VM_READ,
    THREAD_QUERY_INFORMATION, WaitForSingleObject,
};

use crate::exec::meter::Sample;

/// The exit code of a process that was ended with its job.
pub(super) const ENDED_BY_US: u32 = 0xE0DE_AD00;
pub(super) const ENDED_BY_CONTROL_KEY: u32 = 0xC000_013A;
const MAX_LISTED: usize = 1024;
/// A process keeps its files open for a moment after it is told to end.
const TIME_TO_END: Duration = Duration::from_secs(5);

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The standard library does not give the handle that `ResumeThread` needs.
    fn NtResumeProcess(process: HANDLE) -> i32;
    /// Opens the thread after `previous`, or the first if that is null.
    fn NtGetNextThread(
        process: HANDLE,
        previous: HANDLE,
        rights: u32,
        attributes: u32,
        flags: u32,
        next: *mut HANDLE,
    ) -> i32;
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for the list.
#[repr(C)]
struct ProcessList {
    assigned: u32,
    listed: u32,
    ids: [usize; MAX_LISTED],
}

/// Children inherit this, so one that crashes or lacks a DLL ends and waits for no click.
pub(super) fn show_no_error_dialogs() {
    // SAFETY: it takes flags only.
    unsafe {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX)
    };
}

pub(super) fn ends_within(process: &impl AsRawHandle, patience: Duration) -> bool {
    // SAFETY: the handle is open for as long as `process` is borrowed.
    unsafe {
        WaitForSingleObject(process.as_raw_handle(), patience.as_millis() as u32) != WAIT_TIMEOUT
    }
}

fn checked(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Windows counts time in steps of 100 ns.
fn duration_of(steps: u64) -> Duration {
    Duration::from_nanos(steps.saturating_mul(100))
}

/// Dropping it ends every process in it.
pub(super) struct Job {
    handle: OwnedHandle,
    /// Each that has been seen, by its id. An open handle keeps its usage and its id after it ends.
    processes: HashMap<u32, OwnedHandle>,
}

impl Job {
    pub fn new() -> io::Result<Self> {
        // SAFETY: null pointers ask for no name and the usual security. The handle is new or null.
        let handle = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let handle = OwnedHandle::try_from(handle).map_err(|_| io::Error::last_os_error())?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        // SAFETY: the handle is open, and the pointer and the size describe `limits`.
        checked(unsafe {
            SetInformationJobObject(
                handle.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            )
        })?;
        Ok(Self { handle, processes: HashMap::new() })
    }

    /// For a child that was started suspended.
    pub fn adopt_and_resume(&mut self, child: &Child) -> io::Result<()> {
        self.processes.insert(child.id(), child.as_handle().try_clone_to_owned()?);
        // SAFETY: both handles are open.
        checked(unsafe {
            AssignProcessToJobObject(self.handle.as_raw_handle(), child.as_raw_handle())
        })?;
        // SAFETY: the handle is open.
        match unsafe { NtResumeProcess(child.as_raw_handle()) } {
            0.. => Ok(()),
            status => Err(io::Error::other(format!("it cannot be resumed ({status:#X})"))),
        }
    }

    /// What all its processes have used so far. Whether they are awake is not known.
    pub fn sample(&mut self) -> Sample {
        self.open_new_processes();
        let mut total = Sample { cpu: self.accounted_cpu_time(), ..Sample::default() };
        // Wine's jobs count no time, and it gives the caller's own times for any other process.
        if total.cpu.is_zero() {
            total.cpu = self.processes.values().map(cpu_time_of_threads).sum();
        }
        let mut resident_now = 0;
        for process in self.processes.values() {
            let memory = memory_of(process);
            total.memory = total.memory.max(memory.PeakWorkingSetSize as u64);
            if !ends_within(process, Duration::ZERO) {
                resident_now += memory.WorkingSetSize as u64;
            }
        }
        Sample { memory: total.memory.max(resident_now), ..total }
    }

    /// Gives what they used.
    pub fn end_all(mut self) -> Sample {
        let used = self.sample();
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.handle.as_raw_handle(), ENDED_BY_US) };
        for process in self.processes.values() {
            ends_within(process, TIME_TO_END);
        }
        used
    }

    fn open_new_processes(&mut self) {
        let mut list = ProcessList { assigned: 0, listed: 0, ids: [0; MAX_LISTED] };
        // SAFETY: the handle is open, and the pointer and the size describe `list`.
        unsafe {
            QueryInformationJobObject(
                self.handle.as_raw_handle(),
                JobObjectBasicProcessIdList,
                (&raw mut list).cast(),
                size_of_val(&list) as u32,
                null_mut(),
            )
        };
        for id in list.ids.iter().take(list.listed as usize).map(|&id| id as u32) {
            if self.processes.contains_key(&id) {
                continue;
            }
            let rights = PROCESS_QUERY_INFORMATION | PROCESS_VM_READ | PROCESS_SYNCHRONIZE;
            // SAFETY: it takes integers only, and the handle is new or null.
            let handle = unsafe { HandleOrNull::from_raw_handle(OpenProcess(rights, 0, id)) };
            self.processes.extend(OwnedHandle::try_from(handle).ok().map(|handle| (id, handle)));
        }
    }

    fn accounted_cpu_time(&self) -> Duration {
        let mut totals = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: the handle is open, and the pointer and the size describe `totals`.
        unsafe {
            QueryInformationJobObject(
                self.handle.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                (&raw mut totals).cast(),
                size_of_val(&totals) as u32,
                null_mut(),
            )
        };
        duration_of((totals.TotalUserTime + totals.TotalKernelTime) as u64)
    }
}

fn cpu_time_of_threads(process: &OwnedHandle) -> Duration {
    let after = |previous: HANDLE| {
        let mut next = null_mut();
        // SAFETY: both handles are open or null, and `next` gets a new handle or stays null.
        let next = unsafe {
            NtGetNextThread(
                process.as_raw_handle(),
                previous,
                THREAD_QUERY_INFORMATION,
                0,
                0,
                &mut next,
            );
            HandleOrNull::from_raw_handle(next)
        };
        OwnedHandle::try_from(next).ok()
    };
    let threads = std::iter::successors(after(null_mut()), |thread| after(thread.as_raw_handle()));
    threads.map(|thread| cpu_time_of(&thread)).sum()
}

fn cpu_time_of(thread: &OwnedHandle) -> Duration {
    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle is open, and all four pointers are to live locals.
    unsafe {
        GetThreadTimes(thread.as_raw_handle(), &mut created, &mut ended, &mut kernel, &mut user)
    };
    let steps =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    duration_of(steps(kernel) + steps(user))
}

fn memory_of(process: &OwnedHandle) -> PROCESS_MEMORY_COUNTERS {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the handle is open, and the pointer and the size describe `counters`.
    unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size) };
    counters
}
