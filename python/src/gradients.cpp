// FDTD runs that give gradients.
#include <nanobind/stl/complex.h>

#include <atomic>
#include <weft/formats/differentiable_scene.hpp>

#include "devices.hpp"
#include "guarded.hpp"
#include "scenes.hpp"

namespace weft::python {
namespace {

using formats::DifferentiableScene;

template <class T>
using FlatArray = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Another thread may stop it at any time.
class GuardedRun {
 public:
  nb::tuple run_forward(const DeviceHandle& handle, const formats::SceneSource& source) {
    scene_ = std::make_unique<Guarded<DifferentiableScene>>("run", [&, device = handle.device()] {
      return DifferentiableScene(device, source, [this] { return may_go_on() && !must_stop_; });
    });
    const auto [results, warnings, dimensions] = scene_->with([](DifferentiableScene& scene) {
      return std::tuple(scene.results(), scene.warnings(), scene.scene().dimensions());
    });
    nb::list texts;
    for (const std::string& line : warnings) texts.append(text_of(line));
    return nb::make_tuple(plain_results(results), texts, dimensions);
  }

  nb::dict gradient(const std::map<std::string, std::map<std::string, FlatArray<double>>>& tables,
                    const std::map<std::string, FlatArray<std::complex<double>>>& phasors) {
    if (!scene_) throw WrongCall("a gradient needs a forward run");
    fdtd::Sensitivities sensitivities;
    for (const auto& [name, columns] : tables) {
      for (const auto& [column, values] : columns)
        sensitivities.tables[name].columns.push_back({column, {values.data(), values.data() + values.size()}});
    }
    for (const auto& [name, values] : phasors)
      sensitivities.phasors[name].assign(values.data(), values.data() + values.size());
    nb::dict all;
    for (auto& [name, array] :
         scene_->with([&](DifferentiableScene& scene) { return scene.gradient(std::move(sensitivities)); }))
      all[text_of(name)] = array_of(std::move(array.values), {array.size[2], array.size[1], array.size[0]});
    return all;
  }

  void stop() { must_stop_ = true; }

 private:
  std::atomic<bool> must_stop_ = false;
  std::unique_ptr<Guarded<DifferentiableScene>> scene_;
};

}  // namespace

void bind_gradients(nb::module_& module) {
  nb::class_<GuardedRun>(module, "DifferentiableRun")
      .def(nb::init<>())
      .def("run_forward", &GuardedRun::run_forward)
      .def("gradient", &GuardedRun::gradient)
      .def("stop", &GuardedRun::stop);
}

}  // namespace weft::python
