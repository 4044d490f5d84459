//! Whether logical disks fit on a server's disks.

use std::cmp::Reverse;

use pyrite_api_spec::admin::Disk;
use serde_json::Value;

use super::{Machine, root_disk};

/// The fewest disks of a level, the most, and how many of so many hold data.
type Level = (usize, usize, fn(usize) -> usize);

fn level(volume: &Value) -> Result<Level, String> {
    Ok(match volume["raid_level"].as_str().unwrap_or_default() {
        "0" | "JBOD" => (1, usize::MAX, |count| count),
        "1" => (2, 2, |_| 1),
        "2" | "5" => (3, usize::MAX, |count| count - 1),
        "6" => (4, usize::MAX, |count| count - 2),
        "1+0" => (4, usize::MAX, |count| if count % 2 == 0 { count / 2 } else { 0 }),
        "5+0" => (6, usize::MAX, |count| if count % 2 == 0 { count - 2 } else { 0 }),
        "6+0" => (8, usize::MAX, |count| if count % 2 == 0 { count - 4 } else { 0 }),
        other => return Err(format!("there is no RAID level {other:?}")),
    })
}

fn describe(volume: &Value) -> String {
    let size = volume["size_gb"].as_u64().map(|size| format!(" of {size} GiB"));
    format!(
        "RAID {}{}",
        volume["raid_level"].as_str().unwrap_or_default(),
        size.unwrap_or_default()
    )
}

pub fn check(machine: &Machine, volumes: &[Value]) -> Result<(), String> {
    if !machine.has_own_disks {
        return Ok(());
    }
    let (software, hardware): (Vec<_>, Vec<_>) =
        volumes.iter().partition(|volume| volume["controller"] == "software");
    check_software(&machine.block_devices(), &software)?;
    check_hardware(&machine.shown.disks, hardware)
}

/// The agent gives each volume a partition of its size on every disk that its hints choose.
fn check_software(devices: &[Value], volumes: &[&Value]) -> Result<(), String> {
    let mut free: Vec<_> =
        devices.iter().map(|it| it["size"].as_u64().unwrap_or(0) >> 30).collect();
    for volume in volumes {
        let mut chosen = Vec::new();
        for hints in volume["physical_disks"].as_array().into_iter().flatten() {
            let fits = |at: &usize| {
                !chosen.contains(at)
                    && hints.as_object().is_some_and(|it| root_disk::meets_all(&devices[*at], it))
            };
            let found = (0..devices.len()).find(fits);
            chosen.push(
                found.ok_or_else(|| format!("no disk is left that meets the hints {hints}"))?,
            );
        }
        if chosen.is_empty() {
            chosen.extend(0..devices.len());
        }
        let fewest = level(volume)?.0.max(2);
        if chosen.len() < fewest {
            let (what, count) = (describe(volume), chosen.len());
            return Err(format!("software {what} needs {fewest} disks, and has {count}"));
        }
        for at in chosen {
            let size = volume["size_gb"].as_u64().unwrap_or(free[at]).max(1);
            free[at] = free[at].checked_sub(size).ok_or_else(|| {
                format!("software {} does not fit on {}", describe(volume), devices[at]["name"])
            })?;
        }
    }
    Ok(())
}

/// As Ironic does for a Redfish controller, each volume gets the fewest disks of one kind that do.
fn check_hardware(disks: &[Disk], mut volumes: Vec<&Value>) -> Result<(), String> {
    let mut free: Vec<_> = disks.iter().map(|disk| (disk, u64::from(disk.size_gb))).collect();
    free.sort_by_key(|(disk, _)| (disk.size_gb, disk.rotational));
    // The choosiest go first, and one of any size takes what is left.
    volumes.sort_by_key(|it| Reverse((it.get("disk_type").is_some(), it["size_gb"].as_u64())));
    for volume in volumes {
        let (fewest, most, holding_data) = level(volume)?;
        let named = volume["physical_disks"].as_array().map(Vec::len).filter(|count| *count > 0);
        let asked = named.or(volume["number_of_physical_disks"].as_u64().map(|it| it as usize));
        let may_use = |(disk, left): &(&Disk, u64)| {
            volume["disk_type"].as_str().is_none_or(|kind| disk.rotational == (kind == "hdd"))
                && (*left == u64::from(disk.size_gb)
                    || *left > 0 && volume["share_physical_disks"] == true)
        };
        let mut usable: Vec<_> = free.iter_mut().filter(|it| may_use(it)).collect();
        let mut kinds = usable.chunk_by_mut(|(a, _), (b, _)| {
            named.is_some() || (a.size_gb, a.rotational) == (b.size_gb, b.rotational)
        });
        let is_placed = kinds.any(|alike| {
            let mut counts = (fewest..=most.min(alike.len()))
                .filter(|count| holding_data(*count) > 0 && asked.is_none_or(|it| it == *count));
            counts.any(|count| {
                take(&mut alike[..count], volume["size_gb"].as_u64(), holding_data(count))
            })
        });
        if !is_placed {
            return Err(format!("failed to find matching physical disks for {}", describe(volume)));
        }
    }
    Ok(())
}

fn take(disks: &mut [&mut (&Disk, u64)], size: Option<u64>, holding_data: usize) -> bool {
    let least = disks.iter().map(|it| it.1).min().unwrap_or(0);
    let each = size.map_or(least, |size| size.div_ceil(holding_data as u64));
    disks.iter_mut().filter(|_| each <= least).for_each(|disk| disk.1 -= each);
    each <= least
}
