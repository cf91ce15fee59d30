#include <fmt/core.h>

#include "present/readable.hpp"
#include "present/tables.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

constexpr std::size_t cases_shown = 5;

Table group_table(const FleetVerdict& fleet) {
  Section section;
  for (const FleetGroup& group : fleet.groups) {
    section.rows.push_back({{{group.model},
                             {group.backend},
                             {std::to_string(group.devices)},
                             {std::to_string(group.shared_cases)}}});
  }
  return {{{"model"}, {"backend"}, {"devices", true}, {"shared cases", true}}, {section}};
}

Section section_of(const FleetDevice& device) {
  Section section{.title = fmt::format("{} {} is {}: {}, in {}", device.host, device.id,
                                       device.verdict(), device.model, device.source)};
  if (!device.uuid.empty()) {
    section.notes.push_back(
        {fmt::format("the card is GPU-{}{}{}", device.uuid,
                     device.pci_bus_id.empty() ? "" : ", at ", device.pci_bus_id)});
  }
  for (const Evidence& evidence : device.evidence) {
    if (section.rows.size() == cases_shown) {
      section.notes.push_back(
          {fmt::format("and {} more", device.evidence.size() - cases_shown), Tone::faint});
      break;
    }
    const bool failed = is_failure(evidence.status);
    Row& row = section.rows.emplace_back(
        Row{{{evidence.name},
             {duration_text(evidence.time_s)},
             {duration_text(evidence.group_s)},
             {ratio_text(evidence.ratio())},
             {std::string(failed ? name_of(evidence.status) : evidence.verdict), Tone::bad}}});
    if (!evidence.message.empty()) row.notes.push_back({shortened(evidence.message), Tone::bad});
  }
  if (device.ratio) {
    section.notes.push_back(
        {fmt::format("its median case takes {} the group's time", ratio_text(device.ratio))});
  }
  for (const std::string& cause : device.causes) {
    section.notes.push_back({"possible cause: " + cause, Tone::doubt});
  }
  return section;
}

}  // namespace

void write_outliers(Document& document, const FleetVerdict& fleet) {
  document.table(group_table(fleet));
  Table table{{{"case"}, {"time", true}, {"group", true}, {"ratio", true}, {"verdict"}}};
  for (const FleetDevice& device : fleet.outliers) table.sections.push_back(section_of(device));
  document.table(table);
  document.list("Notes", in_tone(fleet.notes, Tone::doubt));

  std::size_t devices = 0;
  for (const FleetGroup& group : fleet.groups) devices += group.devices;
  document.paragraph({fmt::format("{} among {}.", counted(fleet.outliers.size(), "outlier"),
                                  counted(devices, "device")),
                      fleet.outliers.empty() ? Tone::good : Tone::bad});
}

}  // namespace gpugauge
