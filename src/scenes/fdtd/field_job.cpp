#include "scenes/fdtd/field_job.hpp"

namespace weft::formats {

KeptResults FieldJob::keep(const Device& device, const Reporter& reporter) {
  const auto record = std::make_shared<FdtdRecord>(device.info());
  perform({&device, record.get()}, reporter, std::nullopt);
  return kept(record);
}

KeptResults FieldJob::kept(const std::shared_ptr<FdtdRecord>& record) {
  KeptResults results{.is_finished = record->is_finished, .summary = record->summary, .is_scan = record->is_scan};
  for (const auto& run : record->runs) results.traces.push_back(named(results.traces.size(), run));
  results.save = [job = std::static_pointer_cast<FieldJob>(shared_from_this()), record](const Path& folder,
                                                                                        const Reporter& reporter) {
    const std::scoped_lock lock(job->saving_);
    return job->perform({nullptr, record.get()}, reporter, folder);
  };
  return results;
}

}  // namespace weft::formats
