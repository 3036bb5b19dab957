// The AXI port's read channels. Each beat is one remote read, offered in the cycle after its burst
// was taken. Beats leave in order, and the oldest does so in the cycle in which its result comes.
module nic_axi_loads
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_platform_pkg::*;
(
    input  logic clk_i,
    input  logic rst_i,
    output logic idle_o,

    input logic        set_i,
    input binding_t    binding_i,
    input logic [63:0] open_i,
    input aiming_t     aiming_i,

    input  load_store_burst_t ar_i,
    output logic              arready_o,
    output logic              rvalid_o,
    input  logic              rready_i,
    output load_store_id_t    rid_o,
    output logic [1:0]        rresp_o,
    output logic              rlast_o,
    output line_t             rdata_o,

    output logic            direct_valid_o,
    input  logic            direct_ready_i,
    output direct_request_t direct_o,
    input  logic            verdict_valid_i,
    input  direct_verdict_t verdict_i,
    input  logic            result_valid_i,
    input  direct_result_t  result_i
);
  direct_request_t beat;
  load_store_id_t id;
  logic [2:0] size;
  logic [1:0] response;
  logic [5:0] ticket, oldest, result_ticket, within_beat;
  logic active, last, room, answered, arrives, fresh, ring_idle;

  nic_axi_burst u_burst (
      .clk_i,
      .rst_i,
      .set_i,
      .binding_i,
      .open_i,
      .aiming_i,
      .burst_i(ar_i),
      .ready_o(arready_o),
      .active_o(active),
      .beat_o(beat),
      .id_o(id),
      .size_o(size),
      .last_o(last),
      .next_i(answered),
      .asks_i(active && room),
      .answered_o(answered),
      .response_o(response),
      .direct_valid_o,
      .direct_ready_i,
      .verdict_valid_i,
      .verdict_i
  );

  // An unaligned beat reads from its address to the end of its size, and no byte before.
  assign within_beat = ~(6'h3f << size);

  always_comb begin
    direct_o = beat;
    direct_o.length = {1'b0, within_beat & ~beat.address[5:0]} + 1'b1;
    direct_o.ticket = {TicketsOfLoads, ticket};
  end

  assign arrives = result_valid_i && result_i.ticket[7:6] == TicketsOfLoads;
  assign result_ticket = result_i.ticket[5:0];

  nic_ticket_ring #(
      .T(logic [$bits(load_store_id_t):0])
  ) u_ring (
      .clk_i,
      .rst_i,
      .idle_o(ring_idle),
      .room_o(room),
      .ticket_o(ticket),
      .add_i(answered),
      .awaits_i(response == ResponseOkay),
      .response_i(response),
      .item_i({id, last}),
      .result_valid_i(arrives),
      .result_ticket_i(result_ticket),
      .result_failed_i(result_i.error != ErrorNone),
      .valid_o(rvalid_o),
      .ready_i(rready_i),
      .oldest_o(oldest),
      .fresh_o(fresh),
      .response_o(rresp_o),
      .item_o({rid_o, rlast_o})
  );

  logic [5:0] lanes[64];
  line_t lines[64];
  line_t placed;

  always_comb begin
    placed = 'x;
    if (arrives) placed = result_i.data << (8 * lanes[result_ticket]);
  end

  always_ff @(posedge clk_i) begin
    if (answered) lanes[ticket] <= beat.address[5:0];
    if (arrives) lines[result_ticket] <= placed;
  end

  // A failed beat must not show what an earlier load left in its place.
  always_comb begin
    rdata_o = '0;
    if (rvalid_o && rresp_o == ResponseOkay) rdata_o = fresh ? placed : lines[oldest];
  end

  assign idle_o = ring_idle && !(active && room);
endmodule
