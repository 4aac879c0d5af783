//! What Linux says that a process uses.

/// A line of `/proc/PID/FILE` that counts kilobytes, in MiB.
pub fn mebibytes(pid: u32, file: &str, field: &str) -> Option<f64> {
    let text = std::fs::read_to_string(format!("/proc/{pid}/{file}")).ok()?;
    let kilobytes = text
        .lines()
        .find_map(|line| line.strip_prefix(field))?
        .split_whitespace()
        .next()?;
    Some(kilobytes.parse::<f64>().ok()? / 1024.0)
}

pub fn resident(pid: u32) -> f64 {
    mebibytes(pid, "status", "VmRSS:").expect("a running process")
}

/// A process and all that descend from it, such as WebKit's.
fn family(pid: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task"))
        .into_iter()
        .flatten()
        .flatten();
    let children: String = threads
        .filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    children
        .split_whitespace()
        .filter_map(|child| child.parse().ok())
        .flat_map(family)
        .chain([pid])
        .collect()
}

/// Shared pages count once for the family.
pub fn proportional(pid: u32) -> f64 {
    family(pid)
        .into_iter()
        .filter_map(|member| mebibytes(member, "smaps_rollup", "Pss:"))
        .sum()
}

/// User and system time of the family, which the kernel gives in ticks of 10 ms.
pub fn cpu_milliseconds(pid: u32) -> f64 {
    let ticks = |member| {
        let stat = std::fs::read_to_string(format!("/proc/{member}/stat")).ok()?;
        stat.rsplit_once(')')?
            .1
            .split_whitespace()
            .skip(11)
            .take(2)
            .map(|field| field.parse::<u64>().ok())
            .sum::<Option<u64>>()
    };
    family(pid).into_iter().filter_map(ticks).sum::<u64>() as f64 * 10.0
}
