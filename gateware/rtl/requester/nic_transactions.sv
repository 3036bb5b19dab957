// The requester's front half, which knows queues and descriptors and nothing of PSNs: from
// doorbells to packets whose local buffers have been checked.
module nic_transactions
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic      clk_i,
    input logic      rst_i,
    input setup_t    setup_i,
    input settings_t settings_i,
    input logic      pause_i,

    input  logic      doorbell_valid_i,
    output logic      doorbell_ready_o,
    input  doorbell_t doorbell_i,

    output logic            request_valid_o,
    input  logic            request_ready_i,
    output read_request_t   request_o,
    input  logic            completion_valid_i,
    input  dma_completion_t completion_i,

    output logic    valid_o,
    input  logic    ready_i,
    output packet_t packet_o,
    output logic    contended_o,  // more than one turn is under way

    input  logic    report_valid_i,
    output logic    report_ready_o,
    input  report_t report_i,

    output queue_setup_t inspected_setup_o,
    output queue_state_t inspected_state_o,
    output events_t      events_o,
    output logic         quiet_o,
    output logic         idle_o
);
  logic grant_valid, grant_ready, push_valid, push_ready, scheduler_quiet, scheduler_idle;
  grant_t grant;
  push_t push;
  events_t scheduler_events, fetch_events;

  nic_scheduler u_scheduler (
      .clk_i,
      .rst_i,
      .setup_i,
      .pause_i,
      .doorbell_valid_i,
      .doorbell_ready_o,
      .doorbell_i,
      .report_valid_i,
      .report_ready_o,
      .report_i,
      .grant_valid_o(grant_valid),
      .grant_ready_i(grant_ready),
      .grant_o(grant),
      .push_valid_o(push_valid),
      .push_ready_i(push_ready),
      .push_o(push),
      .contended_o,
      .inspected_setup_o,
      .inspected_state_o,
      .events_o(scheduler_events),
      .quiet_o(scheduler_quiet),
      .idle_o(scheduler_idle)
  );

  logic block_valid, block_ready, line_valid, line_ready, fetch_idle;
  block_t block;
  read_line_t line;

  nic_descriptor_fetch u_fetch (
      .clk_i,
      .rst_i,
      .valid_i(grant_valid),
      .ready_o(grant_ready),
      .grant_i(grant),
      .request_valid_o,
      .request_ready_i,
      .request_o,
      .completion_valid_i,
      .completion_i,
      .block_valid_o(block_valid),
      .block_ready_i(block_ready),
      .block_o(block),
      .line_valid_o(line_valid),
      .line_ready_i(line_ready),
      .line_o(line),
      .events_o(fetch_events),
      .idle_o(fetch_idle)
  );

  logic unpacked_valid, unpacked_ready, unpacker_idle;
  descriptor_t unpacked;

  nic_unpacker u_unpacker (
      .clk_i,
      .rst_i,
      .block_valid_i(block_valid),
      .block_ready_o(block_ready),
      .block_i(block),
      .line_valid_i(line_valid),
      .line_ready_o(line_ready),
      .line_i(line),
      .valid_o(unpacked_valid),
      .ready_i(unpacked_ready),
      .descriptor_o(unpacked),
      .idle_o(unpacker_idle)
  );

  logic fetched_valid, fetched_ready, strider_idle;
  descriptor_t fetched;

  if (HasStrides) begin : gen_strides
    nic_strider u_strider (
        .clk_i,
        .rst_i,
        .valid_i(unpacked_valid),
        .ready_o(unpacked_ready),
        .descriptor_i(unpacked),
        .valid_o(fetched_valid),
        .ready_i(fetched_ready),
        .descriptor_o(fetched),
        .idle_o(strider_idle)
    );
  end else begin : gen_no_strides
    assign {fetched_valid, fetched, strider_idle} = {unpacked_valid, unpacked, 1'b1};
    assign unpacked_ready = fetched_ready;
  end

  logic descriptor_valid, descriptor_ready;
  descriptor_t descriptor;

  nic_push_join u_join (
      .clk_i,
      .rst_i,
      .fetched_valid_i(fetched_valid),
      .fetched_ready_o(fetched_ready),
      .fetched_i(fetched),
      .push_valid_i(push_valid),
      .push_ready_o(push_ready),
      .push_i(push),
      .valid_o(descriptor_valid),
      .ready_i(descriptor_ready),
      .descriptor_o(descriptor)
  );

  logic packet_valid, packet_ready, segmenter_idle;
  packet_t packet;
  claim_t claim;

  nic_segmenter u_segmenter (
      .clk_i,
      .rst_i,
      .settings_i,
      .valid_i(descriptor_valid),
      .ready_o(descriptor_ready),
      .descriptor_i(descriptor),
      .valid_o(packet_valid),
      .ready_i(packet_ready),
      .packet_o(packet),
      .claim_o(claim),
      .idle_o(segmenter_idle)
  );

  // A pushed packet with no local buffer goes round the last stages when they are empty.
  logic shortcut, check_ready, checked_valid, checked_ready, allowed, check_idle, rest_idle;
  packet_t checked, judged;
  address_t unused_address;
  mapping_t unused_mapping;

  assign shortcut = packet.pushed && claim.right == '0 && rest_idle;
  assign packet_ready = shortcut ? ready_i : check_ready;

  nic_region_check #(
      .T(packet_t)
  ) u_check (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i(packet_valid && !shortcut),
      .ready_o(check_ready),
      .claim_i(claim),
      .item_i(packet),
      .valid_o(checked_valid),
      .ready_i(checked_ready),
      .allowed_o(allowed),
      .address_o(unused_address),
      .mapping_o(unused_mapping),
      .item_o(checked),
      .idle_o(check_idle)
  );

  always_comb begin
    judged = checked;
    if (checked.error == ErrorNone && !allowed) judged.error = ErrorLocalAccess;
  end

  logic merged_valid, merged_ready, packer_idle, waiting_valid;
  packet_t merged, waiting;
  events_t packer_events;

  if (HasPacking) begin : gen_packing
    nic_packer u_packer (
        .clk_i,
        .rst_i,
        .setup_i,
        .valid_i(checked_valid),
        .ready_o(checked_ready),
        .packet_i(judged),
        .valid_o(merged_valid),
        .ready_i(merged_ready),
        .packet_o(merged),
        .events_o(packer_events),
        .idle_o(packer_idle)
    );
  end else begin : gen_no_packing
    assign {merged_valid, merged, packer_idle} = {checked_valid, judged, 1'b1};
    assign checked_ready = merged_ready;
    assign packer_events = '0;
  end

  nic_fifo #(
      .T(packet_t),
      .Depth(2)
  ) u_waiting (
      .clk_i,
      .rst_i,
      .valid_i(merged_valid),
      .ready_o(merged_ready),
      .item_i (merged),
      .valid_o(waiting_valid),
      .ready_i,
      .item_o (waiting)
  );

  assign rest_idle = check_idle && packer_idle && !waiting_valid;
  assign valid_o = waiting_valid || (packet_valid && shortcut);
  assign packet_o = waiting_valid ? waiting : packet;

  assign events_o = scheduler_events | fetch_events | packer_events;
  assign quiet_o = scheduler_quiet && fetch_idle && unpacker_idle && strider_idle &&
      segmenter_idle && rest_idle;
  assign idle_o = quiet_o && scheduler_idle;
endmodule
