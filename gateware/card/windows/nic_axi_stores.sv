// The AXI port's write channels. Each run of strobes in a beat is one remote write, or two if it is
// longer than a direct write may be. The master holds the beat until its last run has been sent,
// and the burst's response comes once every run is visible, or has failed.
module nic_axi_stores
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

    input  load_store_burst_t aw_i,
    output logic              awready_o,
    input  logic              wvalid_i,
    output logic              wready_o,
    input  logic [63:0]       wstrb_i,
    input  line_t             wdata_i,
    output logic              bvalid_o,
    input  logic              bready_i,
    output load_store_id_t    bid_o,
    output logic [1:0]        bresp_o,

    output logic            direct_valid_o,
    input  logic            direct_ready_i,
    output direct_request_t direct_o,
    input  logic            verdict_valid_i,
    input  direct_verdict_t verdict_i,
    input  logic            result_valid_i,
    input  logic [7:0]      result_ticket_i,
    input  logic            result_failed_i
);
  typedef enum logic [1:0] {
    FindStart,
    FindEnd,
    Send,
    Skip  // a beat with no strobes
  } state_e;

  state_e state_q;
  direct_request_t beat;
  load_store_id_t id;
  logic [1:0] response;
  logic [2:0] unused_size;
  logic [5:0] ticket, start_q;
  logic [6:0] end_q;  // of the run, or of the one before while the next is being found
  logic [63:0] beyond, stops;
  logic active, last, room, answered, skips, ends_beat;

  assign beyond = wstrb_i & (~64'd0 << end_q);
  assign stops = (~wstrb_i | 64'd1 << InlineBytes << start_q) & (~64'd0 << start_q);
  assign skips = state_q == Skip;
  assign ends_beat = skips || beyond == '0;
  assign wready_o = (answered || skips) && ends_beat;

  always_ff @(posedge clk_i) begin
    unique case (state_q)
      FindStart: begin
        if (active && wvalid_i && room) begin
          start_q <= lowest_of_64(beyond);
          state_q <= beyond == '0 ? Skip : FindEnd;
        end
      end
      FindEnd: begin
        end_q   <= stops == '0 ? 7'(LineBytes) : 7'(lowest_of_64(stops));
        state_q <= Send;
      end
      default: if (answered || skips) state_q <= FindStart;
    endcase
    if (wready_o || rst_i) end_q <= '0;
    if (rst_i) state_q <= FindStart;
  end

  nic_axi_burst u_burst (
      .clk_i,
      .rst_i,
      .set_i,
      .binding_i,
      .open_i,
      .aiming_i,
      .burst_i(aw_i),
      .ready_o(awready_o),
      .active_o(active),
      .beat_o(beat),
      .id_o(id),
      .size_o(unused_size),
      .last_o(last),
      .next_i(wready_o),
      .asks_i(state_q == Send),
      .answered_o(answered),
      .response_o(response),
      .direct_valid_o,
      .direct_ready_i,
      .verdict_valid_i,
      .verdict_i
  );

  always_comb begin
    direct_o = beat;
    direct_o.kind = DirectWrite;
    direct_o.length = end_q - 7'(start_q);
    direct_o.ticket = {TicketsOfStores, ticket};
    direct_o.address[5:0] = start_q;
    direct_o.body = 'x;
    if (state_q == Send) direct_o.body = 384'(wdata_i >> (8 * start_q));
  end

  // ---- The burst's response is the worst of its runs'.
  load_store_id_t run_id;
  logic [1:0] run_response;
  logic [5:0] unused_oldest;
  logic run_valid, run_ends_burst, ring_idle, unused_fresh;

  nic_ticket_ring #(
      .T(logic [$bits(load_store_id_t):0])
  ) u_ring (
      .clk_i,
      .rst_i,
      .idle_o(ring_idle),
      .room_o(room),
      .ticket_o(ticket),
      .add_i(answered || skips),
      .awaits_i(!skips && response == ResponseOkay),
      .response_i(skips ? ResponseOkay : response),
      .item_i({id, last && ends_beat}),
      .result_valid_i(result_valid_i && result_ticket_i[7:6] == TicketsOfStores),
      .result_ticket_i(result_ticket_i[5:0]),
      .result_failed_i,
      .valid_o(run_valid),
      .ready_i(!bvalid_o),
      .oldest_o(unused_oldest),
      .fresh_o(unused_fresh),
      .response_o(run_response),
      .item_o({run_id, run_ends_burst})
  );

  always_ff @(posedge clk_i) begin
    if (run_valid && !bvalid_o) begin
      bvalid_o <= run_ends_burst;
      bid_o <= run_id;
      bresp_o <= bresp_o | run_response;
    end
    if ((bvalid_o && bready_i) || rst_i) begin
      bvalid_o <= 1'b0;
      bresp_o  <= ResponseOkay;
    end
  end

  assign idle_o = ring_idle && !bvalid_o && state_q == FindStart && !(active && wvalid_i && room);
endmodule
