//! The same hand-over in two system calls, with no C library.
//!
//! Loading that library is most of what an empty process costs, and a hook would pay it twice.
//! `shims/build.rs` makes [`forewarn_start`] the entry point and leaves the loader out, so code here
//! must call nothing of libc's: no allocation, no panic, and no copy that may become a `memcpy`.

#![expect(unsafe_code, reason = "there is no runtime to make the system calls")]

use std::arch::{asm, naked_asm};
use std::mem::MaybeUninit;

use super::{MISSING, ROLE};

const PATH_MAX: usize = 4096;
const ENGINE: &[u8] = b"forewarn\0";
/// In the auxiliary vector, the key of the path by which the program was started.
const AT_EXECFN: usize = 31;
const AT_FDCWD: usize = (-100_isize).cast_unsigned();

#[cfg(target_arch = "x86_64")]
const NUMBERS: [usize; 4] = [267, 59, 1, 231];
#[cfg(target_arch = "aarch64")]
const NUMBERS: [usize; 4] = [78, 221, 64, 94];
const READLINKAT: usize = NUMBERS[0];
const EXECVE: usize = NUMBERS[1];
const WRITE: usize = NUMBERS[2];
const EXIT_GROUP: usize = NUMBERS[3];

#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn forewarn_start() -> ! {
    #[cfg(target_arch = "x86_64")]
    naked_asm!("mov rdi, rsp", "call {}", sym hand_over);
    #[cfg(target_arch = "aarch64")]
    naked_asm!("mov x0, sp", "bl {}", sym hand_over);
}

/// # Safety
///
/// `stack` is as the kernel left it: the count of arguments, then the arguments, the variables and
/// the auxiliary vector, each list ending in a zero.
unsafe extern "C" fn hand_over(stack: *mut usize) -> ! {
    let mut buffer = MaybeUninit::<[u8; PATH_MAX + ENGINE.len() + ROLE.len() + 1]>::uninit();
    let path = buffer.as_mut_ptr().cast::<u8>();
    // SAFETY: the lists are read up to their zeros. The kernel limits both paths to PATH_MAX, and
    // the buffer has room for what is added to them.
    unsafe {
        let variables = stack.add(*stack + 2);
        let length = own_path(path, variables);
        let mut name = path.add(length);
        while name != path && *name.sub(1) != b'/' {
            name = name.sub(1);
        }
        let role = append(name, ENGINE);
        *append(role, ROLE.as_bytes()) = 0;
        // The slot of the count makes room for one more argument.
        (*stack, *stack.add(1)) = (path as usize, role as usize);
        syscall(EXECVE, path as usize, stack as usize, variables as usize, 0);
        syscall(WRITE, 2, MISSING.as_ptr() as usize, MISSING.len(), 0);
        loop {
            syscall(EXIT_GROUP, 0, 0, 0, 0);
        }
    }
}

/// Writes this program's path and returns its length. Without `/proc`, links are not followed.
unsafe fn own_path(path: *mut u8, variables: *const usize) -> usize {
    // SAFETY: as in `hand_over`.
    unsafe {
        let link = c"/proc/self/exe".as_ptr() as usize;
        let length = syscall(READLINKAT, AT_FDCWD, link, path as usize, PATH_MAX);
        if length <= PATH_MAX {
            return length;
        }
        let mut entry = variables;
        while *entry != 0 {
            entry = entry.add(1);
        }
        entry = entry.add(1);
        while *entry != AT_EXECFN {
            entry = entry.add(2);
        }
        let (typed, mut length) = (*entry.add(1) as *const u8, 0);
        while length < PATH_MAX && typed.add(length).read_volatile() != 0 {
            path.add(length).write_volatile(*typed.add(length));
            length += 1;
        }
        length
    }
}

/// Returns the end of what it wrote. The writes are volatile so that they stay a loop.
unsafe fn append(mut end: *mut u8, bytes: &[u8]) -> *mut u8 {
    for byte in bytes {
        // SAFETY: the caller has the room.
        unsafe {
            end.write_volatile(*byte);
            end = end.add(1);
        }
    }
    end
}

unsafe fn syscall(
    number: usize,
    first: usize,
    second: usize,
    third: usize,
    fourth: usize,
) -> usize {
    let result;
    // SAFETY: these are the kernel's calling conventions; the caller answers for the arguments.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("syscall", inlateout("rax") number => result, in("rdi") first, in("rsi") second,
            in("rdx") third, in("r10") fourth, lateout("rcx") _, lateout("r11") _, options(nostack));
        #[cfg(target_arch = "aarch64")]
        asm!("svc 0", in("x8") number, inlateout("x0") first => result, in("x1") second,
            in("x2") third, in("x3") fourth, options(nostack));
    }
    result
}
