#pragma once

#include <cstddef>
#include <functional>

namespace sceneprior {

/// Calls `body(index)` for each index below `count`, on the threads that are free. Calls may nest; a thread that waits
/// for an inner loop takes on no outer work, which bounds the number of files in memory.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

/// Calls `body(begin, end)` for consecutive blocks. They do not depend on the number of threads, so results need not.
void parallel_blocks(std::size_t count, std::size_t block, const std::function<void(std::size_t, std::size_t)>& body);

/// Runs `work` with at most `threads` threads; 0 means all cores. The calling thread calls `poll` between the steps of
/// its loops, so `poll` can stop the work by throwing.
void with_threads(int threads, const std::function<void()>& work, const std::function<void()>& poll = {});

/// The number of threads that a loop started here may use.
int available_threads();

}  // namespace sceneprior
