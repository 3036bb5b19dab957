// Watches the frames that go into the core, and says a cycle after each beat whether it was the
// core's or the kernel's. The kernel's wait in a ring of slots. One that finds no slot is dropped,
// so the core's never wait for the kernel.
module nic_plain_receive
  import nic_port_pkg::*;
  import nic_abi_pkg::*;
#(
    parameter int unsigned Slots = 16
) (
    input  logic clk_i,
    input  logic rst_i,
    output logic idle_o,

    input logic        enable_i,  // while low, the ring is empty
    input logic [47:0] mac_i,
    input logic [31:0] ip_i,

    input logic        wire_moves_i,
    input frame_beat_t wire_i,

    output logic        for_core_o,
    output logic        for_kernel_o,
    output frame_beat_t sorted_o,

    output logic        waiting_o,  // the ring holds a frame
    output logic [10:0] length_o,   // of the oldest
    input  logic        discard_i,
    input  logic        read_i,
    input  logic [4:0]  line_i,
    output line_t       line_o,     // of the oldest frame, a cycle after read_i
    output logic [31:0] drops_o
);

  localparam int unsigned SlotBits = $clog2(Slots);
  localparam logic [4:0] Lines = 5'(PlainFrameBytes / LineBytes);
  localparam logic [15:0] RocePort = 16'd4791;

  if (Slots < 2 || Slots != 2 ** SlotBits) begin : g_check
    $error("Slots must be a power of two");
  end

  // The first 38 bytes of a frame that is UDP over IPv4, in the order of the wire.
  typedef struct packed {
    logic [47:0] to_mac;
    logic [47:0] from_mac;
    logic [15:0] ether_type;
    logic [7:0]  version_and_length;
    logic [41:0] skipped;
    logic [13:0] fragment;  // its offset, and whether more follow
    logic [7:0]  time_to_live;
    logic [7:0]  protocol;
    logic [15:0] checksum;
    logic [31:0] from_ip;
    logic [31:0] to_ip;
    logic [15:0] from_port;
    logic [15:0] to_port;
  } headers_t;

  function automatic logic is_for_kernel(logic [$bits(headers_t)-1:0] start);
    /* verilator lint_off UNUSEDSIGNAL */
    headers_t headers;
    /* verilator lint_on UNUSEDSIGNAL */
    logic is_group, is_roce;
    for (int i = 0; i < $bits(headers_t); i += 8) headers[$bits(headers_t)-8-i+:8] = start[i+:8];
    is_group = headers.to_mac[40];
    is_roce = headers.ether_type == 16'h0800 && headers.version_and_length == 8'h45 &&
        headers.fragment == '0 && headers.protocol == 8'd17 && headers.to_ip == ip_i &&
        headers.to_port == RocePort;
    return (is_group || headers.to_mac == mac_i) && !is_roce &&
        headers.ether_type != nic_wire_pkg::EtherTypeControl;
  endfunction

  logic valid_q, first_q, for_kernel_q;

  assign for_core_o = valid_q && !for_kernel_q;
  assign for_kernel_o = valid_q && for_kernel_q;
  assign idle_o = !valid_q;

  always_ff @(posedge clk_i) begin
    valid_q <= wire_moves_i;
    if (wire_moves_i) begin
      sorted_o <= wire_i;
      first_q  <= wire_i.last;
      if (first_q) for_kernel_q <= enable_i && is_for_kernel(wire_i.data[$bits(headers_t)-1:0]);
    end
    if (rst_i) begin
      valid_q <= 1'b0;
      first_q <= 1'b1;
    end
  end

  line_t lines_q[Slots * 32];
  logic [10:0] lengths_q[Slots];
  logic [SlotBits:0] head_q, tail_q;
  logic [4:0] line_q;
  logic spoiled_q;  // an earlier beat of this frame was not stored
  logic stores;

  assign stores = for_kernel_o && !spoiled_q && line_q != Lines &&
      tail_q != (head_q ^ (SlotBits + 1)'(Slots));
  assign waiting_o = head_q != tail_q;
  assign length_o = lengths_q[head_q[SlotBits-1:0]];

  always_ff @(posedge clk_i) begin
    if (stores) begin
      lines_q[{tail_q[SlotBits-1:0], line_q}] <= sorted_o.data;
      lengths_q[tail_q[SlotBits-1:0]] <= {line_q, 6'd0} + 11'(sorted_o.bytes);
    end
    if (read_i) line_o <= lines_q[{head_q[SlotBits-1:0], line_i}];
  end

  always_ff @(posedge clk_i) begin
    if (for_kernel_o) begin
      line_q <= sorted_o.last ? '0 : line_q + 5'(stores);
      spoiled_q <= !sorted_o.last && !stores;
      if (sorted_o.last && stores && !sorted_o.bad) tail_q <= tail_q + 1'b1;
      else if (sorted_o.last) drops_o <= drops_o + 1'b1;
    end
    // Moving the head, and not the tail, leaves a frame that is arriving in one piece.
    if (!enable_i) head_q <= tail_q;
    else if (discard_i && waiting_o) head_q <= head_q + 1'b1;
    if (rst_i) begin
      head_q <= '0;
      tail_q <= '0;
      line_q <= '0;
      spoiled_q <= 1'b0;
      drops_o <= '0;
    end
  end

endmodule
