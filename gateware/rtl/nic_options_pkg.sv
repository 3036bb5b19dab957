// The parts of the card that a build may leave out. NIC_OPTIONS is a sum of the ABI's options, and
// the reference configuration has them all.

`ifndef NIC_OPTIONS
`define NIC_OPTIONS 511
`endif

package nic_options_pkg;
  // A bench of one module uses only some of these.
  /* verilator lint_off UNUSEDPARAM */
  localparam logic [15:0] Options = 16'(`NIC_OPTIONS);

  localparam bit HasCardMemory = |(Options & nic_abi_pkg::OptionCardMemory);
  localparam bit HasLoadStore = |(Options & nic_abi_pkg::OptionLoadStore);
  localparam bit HasStrides = |(Options & nic_abi_pkg::OptionStrides);
  localparam bit HasApplication = |(Options & nic_abi_pkg::OptionApplication);
  localparam bit HasOrdering = |(Options & nic_abi_pkg::OptionOrdering);
  localparam bit HasTwoPorts = |(Options & nic_abi_pkg::OptionTwoPorts);
  localparam bit HasCongestion = |(Options & nic_abi_pkg::OptionCongestion);
  localparam bit HasPacking = |(Options & nic_abi_pkg::OptionPacking);
  localparam bit HasLineGets = |(Options & nic_abi_pkg::OptionLineGets);

  localparam bit HasDirectPort = HasLoadStore || HasApplication;
  localparam bit HasOnChipTargets = HasCardMemory || HasApplication;
  /* verilator lint_on UNUSEDPARAM */
endpackage
