#include "support/devices.hpp"

#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>

namespace weft::test {

std::vector<std::string> device_names() {
  const char* chosen = std::getenv("WEFT_TEST_DEVICES");
  std::istringstream list(chosen != nullptr ? chosen : "host,checked,software");
  std::vector<std::string> names;
  for (std::string name; std::getline(list, name, ',');) names.push_back(name);
  return names;
}

std::vector<std::string> webgpu_device_names() {
  std::vector<std::string> names = device_names();
  std::erase_if(names, [](const std::string& name) { return name != "gpu" && name != "software"; });
  return names;
}

std::vector<std::string> cuda_device_names() {
  std::vector<std::string> names = device_names();
  std::erase_if(names, [](const std::string& name) { return name != "cuda"; });
  return names;
}

std::vector<std::string> fast_device_names() {
  std::vector<std::string> names = device_names();
  std::erase_if(names, [](const std::string& name) { return name != "host" && !is_card(name); });
  return names;
}

const Device& shared_device(const std::string& name) {
  static auto& devices = *new std::map<std::string, Device>;
  if (!devices.contains(name))
    std::cout << name << ": " << devices.emplace(name, Device::open(name)).first->second.info().adapter << '\n';
  return devices.at(name);
}

}  // namespace weft::test
