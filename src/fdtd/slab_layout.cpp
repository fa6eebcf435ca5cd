#include "fdtd/slab_layout.hpp"

#include "fdtd/memory_budget.hpp"
#include "fdtd/structure/pml_loss.hpp"

namespace weft::fdtd {
namespace {

using FieldSources = std::array<std::map<u64, QuadSources>, 2>;

/// Returns the loads of the real part, with the currents of the imaginary one.
FieldSources imaginary_part(const Excitation& excitation) {
  FieldSources all = excitation.quad_sources;
  for (size_t field = 0; field < 2; ++field) {
    for (auto& each : all[field]) each.second.source_terms = {};
    for (const auto& [quad, sources] : excitation.imaginary_sources[field])
      all[field][quad].source_terms = sources.source_terms;
  }
  return all;
}

SlabModel make_slab(const Model& model, const FieldSources& field_sources, const Structure& structure,
                    CoefficientCache& cache, const Subdomain& subdomain, bool couples, u32 threads) {
  const PmlSettings& pml = model.excitation.pml;
  SlabModel slab{model.grid.restricted_to(subdomain)};
  for (const Field field : {Field::electric, Field::magnetic}) {
    const auto i = static_cast<size_t>(field);
    slab.cpml_table[i] = make_cpml_coefficients(slab.grid, field, model.clock.step, pml);
    const std::map<u64, QuadSources>& sources = field_sources[i];
    if (field == Field::magnetic && sources.empty() && !is_magnetic(structure) && !has_pml_loss(pml, field)) continue;
    slab.media[i] = cache.media(structure, slab.grid, field, model.clock.step, threads);
    add_pml_loss(slab.media[i], slab.grid, field, pml, model.clock.step);
    add_sources(slab.media[i], slab.grid, sources);
  }
  LumpedEdges uncoupled = model.excitation.lumped_edges;
  const auto add_nonlinear_edges = [&] {
    slab.nonlinear =
        make_nonlinear_edges(structure, slab.grid, slab.media[0], uncoupled.ports, model.excitation.scale(), threads);
  };
  if (!couples) {
    add_nonlinear_edges();
    number_pole_states(slab.media[0]);
    return slab;
  }
  std::vector<InterfaceEdge> cut = find_interface_edges(structure, slab.grid, threads);
  std::erase_if(cut, [&, lumped = uncoupled.all()](const InterfaceEdge& edge) {
    return lumped.contains(edge.node) || is_metal_in_pml(structure, pml, edge, model.clock.step);
  });
  slab.interfaces = make_interfaces(structure, slab.grid, cut, pml, model.clock.step, slab.media[0]);
  for (const InterfaceEdge& edge : cut) uncoupled.ports.push_back(edge.node);
  slab.couplings = cache.couplings(structure, slab.grid, slab.media[0], uncoupled, threads);
  add_nonlinear_edges();
  return slab;
}

}  // namespace

void lay_out_slabs(Model& model, const DomainDecomposition& decomposition, const Structure& structure,
                   CoefficientCache& cache, double max_bytes, bool couples, u32 threads) {
  const FieldSources imaginary = model.is_complex() ? imaginary_part(model.excitation) : FieldSources();
  // The poles' states and the couplings may need larger buffers than a field does, and their sizes are known only once
  // they are laid out. If they are too large, the grid is split more finely and laid out again.
  for (double room = max_bytes;;) {
    const std::vector<Subdomain> subdomains = decomposition.subdomains(room);
    if (subdomains.size() * model.parts() <= model.slabs.size()) return;
    model.slabs.clear();
    double largest = 0;
    for (const Subdomain& subdomain : subdomains) {
      for (size_t part = 0; part < model.parts(); ++part) {
        const FieldSources& sources = part == 0 ? model.excitation.quad_sources : imaginary;
        SlabModel& slab =
            model.slabs.emplace_back(make_slab(model, sources, structure, cache, subdomain, couples, threads));
        if (part > 0) {
          // The parts differ only in their sources.
          slab.seam = model.slabs[model.slabs.size() - 2].seam;
        } else if (model.is_complex()) {
          slab.seam = make_seam_terms(slab.grid, slab.media, slab.couplings, model.bloch, model.clock.step);
        }
        largest = std::max(largest, largest_table(slab));
      }
    }
    if (largest <= max_bytes) return;
    // The factor leaves a tenth to spare, as the poles are not spread evenly over the layers.
    room = 0.9 * field_bytes(model.grid, subdomains[subdomains.size() / 2]) * max_bytes / largest;
  }
}

}  // namespace weft::fdtd
