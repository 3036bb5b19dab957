// Joins the PCIe shell's accesses to the second and third BARs to the card's memory and windows. A
// load that fails, like any load of a window, gives all ones.
module board_apertures
  import pcie_pkg::*;
  import nic_memory_pkg::*;
  import nic_platform_pkg::*;
(
    input logic clk_i,

    input  logic             valid_i,
    output logic             ready_o,
    input  aperture_access_t access_i,
    output logic             read_valid_o,
    output logic [63:0]      read_o,

    output logic         bar_valid_o,
    input  logic         bar_ready_i,
    output bar_request_t bar_o,
    input  logic         bar_answer_valid_i,
    input  bar_answer_t  bar_answer_i,

    output logic           window_valid_o,
    output window_access_t window_o,
    input  logic           window_read_valid_i
);
  logic [2:0] word_q;  // in its line, of the one load that may be outstanding

  assign ready_o = access_i.to_windows || bar_ready_i;
  assign bar_valid_o = valid_i && !access_i.to_windows;
  assign bar_o = '{
          write: access_i.write,
          line: access_i.address[39:6],
          strobes: 64'(access_i.strobes) << {access_i.address[5:3], 3'd0},
          data: {8{access_i.data}}
      };
  assign window_valid_o = valid_i && access_i.to_windows;
  assign window_o = '{
          write: access_i.write,
          address: access_i.address[29:3],
          strobes: access_i.strobes,
          data: access_i.data
      };

  always_ff @(posedge clk_i) begin
    if (valid_i && !access_i.write) word_q <= access_i.address[5:3];
    read_valid_o <= bar_answer_valid_i || window_read_valid_i;
    read_o <= bar_answer_valid_i && !bar_answer_i.error ? bar_answer_i.data[64*word_q+:64] : '1;
  end
endmodule
