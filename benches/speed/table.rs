//! The results, as Markdown.

use std::time::Duration;

use crate::calls::{Call, Target};
use crate::measure::Bench;

pub fn print(bench: &Bench, calls: &[Call<'_>], timings: &[Vec<Duration>]) {
    let millis = |times: &[Duration], percent: usize| {
        times[(times.len() - 1) * percent / 100].as_secs_f64() * 1000.0
    };
    let median_of =
        |wanted| millis(&timings[calls.iter().position(|call| call.target == wanted).unwrap()], 50);
    let (floor, baseline) = (median_of(Target::IsFloor), median_of(Target::IsBaseline));

    println!("\n## {}\n", bench.workload.name.label());
    println!(
        "| call | runs | median ms | p99 ms | x floor | x faster than baseline | target | peak heap MB |"
    );
    println!("| --- | --: | --: | --: | --: | --: | --- | --: |");
    for (call, times) in calls.iter().zip(timings) {
        let median = millis(times, 50);
        let (slower, faster) = (median / floor, baseline / median);
        let verdict = |is_met| if is_met { "met" } else { "**missed**" };
        let target = match (call.target, bench.workload.name.column_for(&call.name)) {
            (Target::Floors(most), Some(size)) => {
                let most = bench.workload.name.warm_limit().map_or(most, |limit| [limit; 2]);
                format!("{}x floor: {}", most[size], verdict(slower <= most[size]))
            }
            (Target::ShellFloors(most), Some(_)) => {
                let ratio = median / median_of(Target::IsShellFloor);
                format!("{ratio:.2}x the empty command, {most}x: {}", verdict(ratio <= most))
            }
            (Target::Faster(least), Some(size)) => {
                format!("{}x faster: {}", least[size], verdict(faster >= f64::from(least[size])))
            }
            _ => String::new(),
        };
        let heap = call.weighs_heap.then(|| bench.peak_heap(call)).flatten();
        let heap = heap
            .map(|bytes| format!("{}.{}", bytes / 1_000_000, bytes / 100_000 % 10))
            .unwrap_or_default();
        let (name, runs, p99) = (&call.name, times.len(), millis(times, 99));
        println!(
            "| {name} | {runs} | {median:.2} | {p99:.2} | {slower:.2} | {faster:.1} | {target} | {heap} |"
        );
    }
}
