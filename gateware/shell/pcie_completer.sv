// The host's side of the BARs: sends each access to the core, to the MSI-X structures or, for the
// other two BARs, to the apertures. The core has only 8-byte registers, so it never sees a write to
// part of one; the MSI-X table also takes 4-byte writes, and the apertures any bytes.
//
// Nothing passes a write, but writes pass a read that waits: PCIe forbids taking them to depend on
// our being able to send. So the block gets credit for one read at a time, and keeps the others.
module pcie_completer
  import nic_port_pkg::*;
  import pcie_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic     cq_valid_i,
    output logic     cq_ready_o,
    input  cq_beat_t cq_i,
    output logic     cq_credit_o,

    output logic     cc_valid_o,
    input  logic     cc_ready_i,
    output cc_beat_t cc_o,

    output logic          mmio_valid_o,
    input  logic          mmio_ready_i,
    output mmio_request_t mmio_o,
    input  logic          mmio_read_valid_i,
    input  logic [63:0]   mmio_read_i,

    output logic             aperture_valid_o,
    input  logic             aperture_ready_i,
    output aperture_access_t aperture_o,
    input  logic             aperture_read_valid_i,
    input  logic [63:0]      aperture_read_i,

    output logic [ 1:0] msix_write_halves_o,  // the address and the data are mmio_o's
    input  logic [63:0] msix_word_i,

    output logic fence_valid_o,
    input  logic fence_ready_i,
    input  logic fence_passed_i
);
  logic access_valid, access_ready, idle, writes, reads_q, to_msix, to_core, from_msix_q;
  logic request_dropped, was_idle_q, wants_to_read, read_ready;
  access_t access;
  line_t data;
  logic [39:3] address, read_address;
  logic [2:0] bar, read_bar;
  logic to_registers, to_aperture, is_taken;

  pcie_cq_parser u_parser (
      .clk_i,
      .rst_i,
      .cq_valid_i,
      .cq_ready_o,
      .cq_i,
      .request_dropped_o(request_dropped),
      .access_valid_o(access_valid),
      .access_ready_i(access_ready),
      .access_o(access),
      .data_o(data)
  );

  assign address = reads_q ? read_address : access.address;
  assign bar = reads_q ? read_bar : access.bar;
  assign to_registers = bar == RegisterBar;
  assign to_msix = to_registers && address[22:12] inside {MsixTable[22:12], MsixPending[22:12]};
  assign writes = !reads_q && access_valid && !access.needs_answer;
  assign to_core = writes && to_registers && access.halves == '1 && !to_msix;
  assign to_aperture = writes && !to_registers && access.strobes != '0;
  assign is_taken = to_core ? mmio_ready_i : !to_aperture || aperture_ready_i;
  assign access_ready = access.needs_answer ? idle : !reads_q && is_taken;
  assign read_ready = reads_q && (to_registers ? to_msix || mmio_ready_i : aperture_ready_i);

  assign mmio_valid_o = to_core || reads_q && to_registers && !to_msix;
  assign mmio_o = '{
          write: !reads_q,
          whole_line: !reads_q && access.whole_line,
          address: {address[22:3], 3'b0},
          data: data  // means nothing in a read, and may then change
      };
  assign msix_write_halves_o = writes && to_registers ? access.halves : '0;
  assign aperture_valid_o = to_aperture || reads_q && !to_registers;
  assign aperture_o = '{
          write: !reads_q,
          to_windows: bar == WindowBar,
          address: address,
          strobes: access.strobes,
          data: data[63:0]
      };

  always_ff @(posedge clk_i) begin
    // A read takes the port between two writes, never from one that is on offer.
    reads_q <= reads_q ? !read_ready : wants_to_read && is_taken;
    from_msix_q <= reads_q && to_msix;
    was_idle_q <= idle;
    cq_credit_o <= idle && !was_idle_q || request_dropped;
    if (rst_i) begin
      reads_q <= 1'b0;
      was_idle_q <= 1'b0;  // which gives the first credit
      cq_credit_o <= 1'b0;
    end
  end

  pcie_responder u_responder (
      .clk_i,
      .rst_i,
      .request_valid_i(access_valid && access.needs_answer),
      .request_ready_o(idle),
      .request_i(data[127:0]),
      .first_enables_i(access.first_enables),
      .last_enables_i(access.last_enables),
      .read_valid_o(wants_to_read),
      .read_ready_i(read_ready),
      .read_bar_o(read_bar),
      .read_address_o(read_address),
      .word_valid_i(from_msix_q || mmio_read_valid_i || aperture_read_valid_i),
      .word_i(from_msix_q ? msix_word_i : aperture_read_valid_i ? aperture_read_i : mmio_read_i),
      .fence_valid_o,
      .fence_ready_i,
      .fence_passed_i,
      .cc_valid_o,
      .cc_ready_i,
      .cc_o
  );
endmodule
