// Where a GPU's time goes: the driver loads this into a process, which then ends with a table of its kernels and of
// the gaps between them. With TRACE_FROM=NAME, only the time from the last launch of that kernel counts.
//
//   nvcc -shared -Xcompiler -fPIC bench/kernel-trace.cpp -lcupti -o trace.so
//   CUDA_INJECTION64_PATH=$PWD/trace.so TRACE_FROM=drawMomenta ergodic bench rhmc --device cuda
#include <cupti.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace {

constexpr size_t BUFFER_BYTES = 64 << 20;
constexpr size_t ROWS = 25;
const std::string PREFIX = "ergodic_";

/** Times are in nanoseconds. */
struct Activity {
  uint64_t start, end;
  std::string name;
  bool isKernel;
};

struct Total {
  uint64_t count = 0, time = 0;
};

std::mutex lock;
std::vector<Activity> activities;

void CUPTIAPI provideBuffer(uint8_t **buffer, size_t *size, size_t *mostRecords) {
  *buffer = static_cast<uint8_t *>(malloc(BUFFER_BYTES));
  *size = BUFFER_BYTES;
  *mostRecords = 0;
}

/** The variants of a kernel share its name, so they are told apart by their registers. */
Activity activityOf(const CUpti_ActivityKernel10 &kernel) {
  std::string name = std::string(kernel.name).substr(std::string(kernel.name).find(PREFIX) == 0 ? PREFIX.size() : 0);
  return {kernel.start, kernel.end, name + "/" + std::to_string(kernel.registersPerThread), true};
}

template <class Record>
Activity transferOf(const CUpti_Activity *record, const char *name) {
  const auto *transfer = reinterpret_cast<const Record *>(record);
  return {transfer->start, transfer->end, name, false};
}

void CUPTIAPI takeBuffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t validBytes) {
  const std::lock_guard<std::mutex> held(lock);
  CUpti_Activity *record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, validBytes, &record) == CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
      activities.push_back(activityOf(*reinterpret_cast<CUpti_ActivityKernel10 *>(record)));
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
      activities.push_back(transferOf<CUpti_ActivityMemcpy6>(record, "(copy)"));
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
      activities.push_back(transferOf<CUpti_ActivityMemset4>(record, "(clear)"));
  }
  free(buffer);
}

void printLargest(const char *title, const std::map<std::string, Total> &totals, double span) {
  std::vector<std::pair<std::string, Total>> rows(totals.begin(), totals.end());
  std::sort(rows.begin(), rows.end(), [](auto &a, auto &b) { return a.second.time > b.second.time; });
  rows.resize(std::min(rows.size(), ROWS));
  fprintf(stderr, "%-64s %8s %10s %7s\n", title, "count", "mean us", "share");
  for (const auto &[name, total] : rows) {
    const double mean = 1e-3 * total.time / total.count;
    fprintf(stderr, "%-64s %8lu %10.1f %6.2f%%\n", name.c_str(), total.count, mean, 100 * total.time / span);
  }
}

void dropAllBeforeLast(const std::string &kernel) {
  const auto isIt = [&](const Activity &activity) { return activity.name.find(kernel + "/") == 0; };
  const auto last = std::find_if(activities.rbegin(), activities.rend(), isIt);
  if (last != activities.rend()) activities.erase(activities.begin(), last.base() - 1);
}

void report() {
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  const std::lock_guard<std::mutex> held(lock);
  std::sort(activities.begin(), activities.end(), [](auto &a, auto &b) { return a.start < b.start; });
  if (const char *from = getenv("TRACE_FROM")) dropAllBeforeLast(from);
  while (!activities.empty() && !activities.back().isKernel) activities.pop_back();
  if (activities.empty()) return;

  std::map<std::string, Total> busy, gaps;
  uint64_t inKernels = 0;
  const Activity *previous = &activities.front();
  for (const Activity &activity : activities) {
    Total &total = busy[activity.name];
    total = {total.count + 1, total.time + activity.end - activity.start};
    if (activity.isKernel) inKernels += activity.end - activity.start;
    if (activity.start > previous->end) {
      Total &gap = gaps[previous->name + " > " + activity.name];
      gap = {gap.count + 1, gap.time + activity.start - previous->end};
    }
    previous = &activity;
  }
  const double span = activities.back().end - activities.front().start;
  printLargest("kernel/registers", busy, span);
  printLargest("gap", gaps, span);
  fprintf(stderr, "%.3f s, of which %.2f%% outside kernels\n", 1e-9 * span, 100 * (1 - inKernels / span));
}

}  // namespace

extern "C" int InitializeInjection() {
  cuptiActivityRegisterCallbacks(provideBuffer, takeBuffer);
  for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET})
    cuptiActivityEnable(kind);
  atexit(report);
  return 1;
}
