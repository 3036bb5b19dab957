// Says by which port each request leaves, and whether it may do so now: joins the paths, the rates
// and the pacer, or those of them that the card has. Their contracts explain its ports.
module nic_steering
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
(
    input logic            clk_i,
    input logic            rst_i,
    input setup_t          setup_i,
    input logic     [63:0] now_i,
    input traffic_t        traffic_i,

    // 0: the sender; 1: the retirer
    input  logic     [1:0] looks_up_i,
    input  channel_t       next_channel_i[2],
    output via_e           via_o         [2],

    output logic paced_o,
    input  logic parks_i,
    output logic wake_o,

    input  channel_t channel_i,
    input  psn_t     psn_i,
    input  logic     goes_back_i,
    input  logic     timed_out_i,
    input  logic     retires_i,
    input  logic     resends_i,
    output logic     passes_o,

    output logic     due_valid_o,
    input  logic     due_ready_i,
    output channel_t due_o,

    input  logic     sent_i,
    input  channel_t sent_channel_i,
    input  via_e     sent_via_i,
    input  length_t  sent_bytes_i,
    output logic     rests_o,

    output logic    [7:0] inspected_flags_o,
    output events_t       events_o,
    output logic          idle_o
);
  logic [1:0] held;
  logic moves, reroutes, releases, cuts, defers, rates_idle, pacer_idle;

  if (HasTwoPorts) begin : gen_paths
    logic [1:0] usable_q;
    logic returns;

    always_ff @(posedge clk_i) usable_q <= traffic_i.usable;
    assign reroutes = moves || returns || usable_q != traffic_i.usable;

    nic_paths u_paths (
        .usable_i (traffic_i.usable),
        .moves_o  (moves),
        .returns_o(returns),
        .*
    );
  end else begin : gen_one_path
    assign via_o = '{default: ViaFirst};
    assign {moves, reroutes, inspected_flags_o} = '0;
  end

  if (HasCongestion) begin : gen_rates
    nic_rates u_rates (
        .held_o(held),
        .releases_o(releases),
        .notice_i(traffic_i.notice),
        .notice_channel_i(traffic_i.notice_channel),
        .cuts_o(cuts),
        .idle_o(rates_idle),
        .*
    );
  end else begin : gen_no_rates
    assign {held, releases, cuts, rates_idle} = 5'b00001;
  end

  // Resends may take room that new packets may not, or those would always get it first.
  if (HasTwoPorts || HasCongestion) begin : gen_pacer
    nic_pacer u_pacer (
        .via_i(via_o),
        .held_i(held),
        .full_i({traffic_i.overfull, traffic_i.full}),
        .releases_i(releases),
        .reroutes_i(reroutes),
        .defers_o(defers),
        .sends_large_i(sent_i && sent_bytes_i >= 512),
        .crowds_i(sent_via_i == ViaLoopback && traffic_i.crowded),
        .idle_o(pacer_idle),
        .*
    );
  end else begin : gen_no_pacer
    assign {paced_o, wake_o, due_valid_o, due_o, rests_o, defers} = '0;
    assign {passes_o, pacer_idle} = '1;
  end

  always_comb begin
    events_o = '0;
    events_o[CounterPortMoves] = moves;
    events_o[CounterRateCuts] = cuts;
    events_o[CounterDeferredResends] = defers;
  end

  assign idle_o = rates_idle && pacer_idle;

  // What a card without the options leaves over.
  logic unused;
  assign unused = ^{clk_i, rst_i, setup_i, now_i, traffic_i, looks_up_i, next_channel_i[0],
                    next_channel_i[1], parks_i, channel_i, psn_i, goes_back_i, timed_out_i,
                    retires_i, resends_i, due_ready_i, sent_i, sent_channel_i, sent_via_i,
                    sent_bytes_i, held, releases, reroutes};
endmodule
