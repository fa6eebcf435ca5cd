#include "fdtd/fingerprint.hpp"

#include "fdtd/solver/archive.hpp"

namespace weft::fdtd {
namespace {

template <class T>
void add_list(Checksum& sum, const std::vector<T>& values) {
  sum.add_value(u64{values.size()});
  sum.add(std::as_bytes(std::span(values)));
}

/// The codes depend on the order in which threads met the media, so the hash takes each medium's contents in place of
/// its code.
void add_media(Checksum& sum, const Media& media) {
  std::vector<u64> contents;
  for (const Medium& medium : media.media) {
    Checksum own;
    own.add_value(medium.update);
    for (u32 c = 0; c < 3; ++c) {
      for (u32 i = medium.source_terms[c]; i < medium.source_terms[c + 1]; ++i)
        own.add_value(std::array{media.source_terms[i].weight, vec4f(c, media.source_terms[i].signal, 0, 0)});
      for (u32 i = medium.poles[c]; i < medium.poles[c + 1]; ++i)
        own.add_value(std::array{media.pole_terms[i].weight, vec4f(media.pole_terms[i].p_change, c),
                                 vec4f(media.pole_terms[i].r_change, 0)});
    }
    contents.push_back(own.value);
  }
  for (const u32 code : media.codes) sum.add_value(contents[code & ~has_currents]);
}

}  // namespace

u64 fingerprint_of(const Model& model) {
  Checksum sum;
  sum.add_value(std::array{model.clock.step, real(model.clock.steps), model.decay.value_or(0), model.excitation.scale(),
                           real(u32(model.grid.mode))});
  if (model.is_complex()) sum.add_value(model.bloch);
  for (const SlabModel& slab : model.slabs) {
    sum.add_value(slab.grid.subdomain());
    for (const Media& media : slab.media) add_media(sum, media);
    for (const std::vector<CpmlCoefficients>& cpml_table : slab.cpml_table) add_list(sum, cpml_table);
    add_list(sum, slab.couplings.terms);
    if (!slab.nonlinear.coefficients.empty()) {
      add_list(sum, slab.nonlinear.neighbours.edges);
      add_list(sum, slab.nonlinear.neighbours.terms);
      add_list(sum, slab.nonlinear.coefficients);
    }
    for (const CutQuad& quad : slab.interfaces.quads) sum.add_value(quad);
    for (const InterfaceMedium& medium : slab.interfaces.media) sum.add_value(medium);
    for (const PoleTerm& pole : slab.interfaces.poles)
      sum.add_value(std::array{vec4f(pole.p_change, 0), vec4f(pole.r_change, 0)});
  }
  for (const PortSite& site : model.excitation.ports) {
    sum.add_value(site.edge.index);
    sum.add_value(std::array{site.port.loop_weight, vec4f(axis_of(site.edge.component))});
    if (site.port.end_courant != line_courant) sum.add_value(site.port.end_courant);
  }
  for (const MonitorPlan& each : model.monitors) {
    sum.add_value(std::array{static_cast<u64>(each.kind), each.first_step, u64{each.needs_reference}});
    // These two add nothing where they are as in the first release, so that its checkpoints still match.
    if (each.has_hann_window) sum.add_value(each.first_step);
    if (each.kind == MonitorPlan::Kind::dft && model.excitation.first_source != 0)
      sum.add_value(u64{model.excitation.first_source});
    if (each.carrier) sum.add_value(*each.carrier);
    add_list(sum, each.steps);
    add_list(sum, each.frequencies);
    for (const SamplePoints& points : each.points) {
      sum.add_value(points.component);
      for (const std::vector<double>& coordinates : points.coordinates) add_list(sum, coordinates);
    }
  }
  return sum.value;
}

}  // namespace weft::fdtd
