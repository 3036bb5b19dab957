// The load/store windows and the application block, each if the card has it. It stands before the
// rest of the card on the first BAR, and shares the core's direct port among them.
//
// Like the plain port, it answers a read in exactly two cycles, and takes nothing in the cycle
// after an access of its own. NIC_APPLICATION names the application's module.

`ifndef NIC_APPLICATION
`define NIC_APPLICATION nic_collectives
`endif

module nic_platform
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_platform_pkg::*;
(
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic [63:0]             now_i,
    output logic                    idle_o,
    output logic [CounterCount-1:0] events_o,

    // The card's edge.
    input  logic            mmio_valid_i,
    output logic            mmio_ready_o,
    input  mmio_request_t   mmio_i,
    output logic            mmio_read_valid_o,
    output logic [63:0]     mmio_read_o,
    input  logic            window_valid_i,
    input  window_access_t  window_i,
    output logic            window_read_valid_o,
    input  load_store_in_t  load_store_i,
    output load_store_out_t load_store_o,

    // The rest of the first BAR.
    output logic        inner_mmio_valid_o,
    input  logic        inner_mmio_ready_i,
    input  logic        inner_mmio_read_valid_i,
    input  logic [63:0] inner_mmio_read_i,

    // The core.
    output logic            direct_valid_o,
    input  logic            direct_ready_i,
    output direct_request_t direct_o,
    input  logic            verdict_valid_i,
    input  direct_verdict_t verdict_i,
    input  logic            result_valid_i,
    input  direct_result_t  result_i,

    input logic              sent_valid_i,
    input frame_beat_t       sent_i,
    input logic        [1:0] received_valid_i,
    input frame_beat_t [1:0] received_i,

    // The address switch.
    output logic            dma_valid_o,
    input  logic            dma_ready_i,
    output dma_request_t    dma_o,
    input  logic            completion_valid_i,
    input  dma_completion_t completion_i,
    input  logic            target_valid_i,
    output logic            target_ready_o,
    input  dma_request_t    target_i,
    output logic            target_completion_valid_o,
    input  logic            target_completion_ready_i,
    output dma_completion_t target_completion_o
);
  // ---- Registers
  register_access_t access_q;
  logic [63:0] answer_q, windows_read, application_read;
  logic at_windows, at_application, is_ours, to_windows_q, to_application_q, pausing, answering_q;

  assign at_windows = HasLoadStore && mmio_i.address[22:7] == 16'(WindowSet >> 7);
  assign at_application = HasApplication && mmio_i.address[22:21] == 2'(ApplicationPages >> 21);
  assign is_ours = at_windows || at_application;
  assign pausing = to_windows_q || to_application_q;
  assign mmio_ready_o = !pausing && (is_ours || inner_mmio_ready_i);
  assign inner_mmio_valid_o = mmio_valid_i && !pausing && !is_ours;
  assign mmio_read_valid_o = answering_q || inner_mmio_read_valid_i;
  assign mmio_read_o = answering_q ? answer_q : inner_mmio_read_i;

  always_ff @(posedge clk_i) begin
    to_windows_q <= !rst_i && mmio_valid_i && !pausing && at_windows;
    to_application_q <= !rst_i && mmio_valid_i && !pausing && at_application;
    if (mmio_valid_i && is_ours) access_q <= {mmio_i.write, mmio_i.address, mmio_i.data[63:0]};
    answering_q <= !rst_i && pausing && !access_q.write;
    if (pausing) answer_q <= to_windows_q ? windows_read : application_read;
  end

  // ---- The direct port
  localparam int unsigned Users = 4;

  direct_request_t requests[Users];
  logic [Users-1:0] asks, takes, verdicts;

  nic_direct_arbiter #(
      .Users(Users)
  ) u_direct (
      .clk_i,
      .rst_i,
      .valid_i(asks),
      .ready_o(takes),
      .request_i(requests),
      .verdict_valid_o(verdicts),
      .valid_o(direct_valid_o),
      .ready_i(direct_ready_i),
      .request_o(direct_o),
      .verdict_valid_i
  );

  logic windows_idle, application_idle, took_store, dropped_store, application_event;

  if (HasLoadStore) begin : gen_load_store
    nic_load_store u_load_store (
        .clk_i,
        .rst_i,
        .idle_o(windows_idle),
        .register_valid_i(to_windows_q),
        .register_i(access_q),
        .register_read_o(windows_read),
        .window_valid_i,
        .window_i,
        .window_read_valid_o,
        .load_store_i,
        .load_store_o,
        .direct_valid_o(asks[2:0]),
        .direct_ready_i(takes[2:0]),
        .load_o(requests[0]),
        .store_o(requests[1]),
        .host_store_o(requests[2]),
        .verdict_valid_i(verdicts[2:0]),
        .verdict_i,
        .result_valid_i,
        .result_i,
        .took_store_o(took_store),
        .dropped_store_o(dropped_store)
    );
  end else begin : gen_no_load_store
    assign {windows_idle, windows_read, took_store, dropped_store} = {1'b1, 66'd0};
    assign {window_read_valid_o, load_store_o, asks[2:0]} = '0;
    assign {requests[0], requests[1], requests[2]} = '0;

    logic unused;
    assign unused = ^{window_valid_i, window_i, load_store_i, takes[2:0], verdicts[2:0]};
  end

  if (HasApplication) begin : gen_application
    direct_request_t request;
    direct_result_t  result;

    // The application has tickets 0 to 127, and sees no result but its own.
    always_comb begin
      requests[3] = request;
      requests[3].ticket[7] = TicketsOfApplication;
      result = result_i;
      result.ticket[7] = 1'b0;
    end

    `NIC_APPLICATION u_application (
        .idle_o(application_idle),
        .event_o(application_event),
        .register_valid_i(to_application_q),
        .register_i(access_q),
        .register_read_o(application_read),
        .direct_valid_o(asks[3]),
        .direct_ready_i(takes[3]),
        .direct_o(request),
        .verdict_valid_i(verdicts[3]),
        .result_valid_i(result_valid_i && result_i.ticket[7] == TicketsOfApplication),
        .result_i(result),
        .*
    );
  end else begin : gen_no_application
    assign {application_idle, application_read, application_event} = {1'b1, 65'd0};
    assign {asks[3], requests[3], dma_valid_o, dma_o} = '0;
    assign {target_ready_o, target_completion_valid_o, target_completion_o} = '0;

    logic unused;
    assign unused = ^{now_i, takes[3], verdicts[3], sent_valid_i, sent_i, received_valid_i,
                      received_i, dma_ready_i, completion_valid_i, completion_i, target_valid_i,
                      target_i, target_completion_ready_i};
  end

  always_comb begin
    events_o = '0;
    events_o[CounterWindowStores] = took_store;
    events_o[CounterWindowDrops] = dropped_store;
    events_o[CounterApplicationEvents] = application_event;
  end

  assign idle_o = windows_idle && application_idle && !pausing && !answering_q;

  // The inner card takes the whole of an access, and a card with neither option has no results.
  logic unused;
  assign unused = ^{mmio_i, access_q, verdict_i, result_valid_i, result_i};
endmodule
