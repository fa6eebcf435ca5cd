// Runs the kernels of generate.mjs on `host` and on other devices, and names each that differs.
// Usage: compare FOLDER DEVICE...; FOLDER gets the inputs and the host's outputs, for Dawn.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <weft/weft.hpp>

#include "programs.weft.hpp"

namespace {

using weft::u32;

std::vector<u32> make_inputs() {
  constexpr std::array edges{EDGE_VALUES};
  weft::Random random(1, 0);
  std::vector<u32> inputs(256);
  for (u32& word : inputs) word = random.below(3) == 0 ? random.next() : edges[random.below(edges.size())];
  for (std::size_t i = 7; i < inputs.size(); i += 8) inputs[i] = 1;  // The programs' loops step by these.
  return inputs;
}

void save(const std::filesystem::path& file, const std::vector<u32>& words) {
  std::ofstream(file, std::ios::binary).write(reinterpret_cast<const char*>(words.data()), std::ssize(words) * 4);
}

template <class Kernel>
void record(weft::Commands& commands, const weft::View<u32>& inputs, const weft::View<u32>& outputs) {
  const weft::Buffer<weft::u8> bytes(commands.device(), 65);
  const weft::Buffer<drawn::Mixed> mixed(commands.device(), 32);
  commands.dispatch_groups(Kernel(), {inputs, outputs, bytes, mixed}, 1);
}

struct Program {
  std::string name;
  void (*record)(weft::Commands&, const weft::View<u32>&, const weft::View<u32>&);

  std::vector<u32> run(const weft::Device& device) const {
    const weft::Buffer inputs(device, make_inputs());
    const weft::Buffer<u32> outputs(device, inputs.size());
    weft::Commands commands(device);
    record(commands, inputs, outputs);
    commands.submit();
    return outputs.read();
  }
};

}  // namespace

int main(int argc, char** argv) try {
#define ENTRY(name) {#name, record<std::remove_const_t<decltype(drawn::name)>>},
  const std::vector<Program> programs{EACH_PROGRAM(ENTRY)};
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::filesystem::path folder = arguments.at(0);
  const weft::Device host = weft::Device::open("host");
  save(folder / "inputs.bin", make_inputs());
  std::vector<std::vector<u32>> expected;
  for (const Program& program : programs)
    save(folder / (program.name + ".bin"), expected.emplace_back(program.run(host)));

  int differences = 0;
  for (const std::string& name : std::span(arguments).subspan(1)) {
    const weft::Device device = weft::Device::open(name);
    for (std::size_t i = 0; i < programs.size(); ++i) {
      try {
        if (programs[i].run(device) != expected[i]) throw weft::Error("its results differ");
      } catch (const weft::Error& error) {
        std::cout << programs[i].name << " on " << name << ": " << error.what() << '\n';
        ++differences;
      }
    }
    std::cout << programs.size() << " programs ran on " << device.info().adapter << '\n';
  }
  return differences == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
