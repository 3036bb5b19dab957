// The card's side of the wire: packets from the requester (0) and the responder (1) go out as
// frames, and frames come in as packets for them. Frames of loopback channels turn round here.
//
// With two ports, a packet must never wait here for its port. So each end books its payloads well
// ahead, and a port that is full holds back the requester, or the requests that came by it.
module nic_link
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
(
    input logic      clk_i,
    input logic      rst_i,
    input setup_t    setup_i,
    input settings_t settings_i,

    input  logic       [1:0] out_valid_i,
    output logic       [1:0] out_ready_o,
    input  outgoing_t        out_i           [2],
    input  logic       [1:0] out_line_valid_i,
    output logic       [1:0] out_line_ready_o,
    input  read_line_t       out_line_i      [2],
    output logic       [1:0] spoilt_valid_o,
    output spoilt_t          spoilt_o,
    input  booking_t         booking_i       [2],
    output traffic_t         traffic_o,

    output logic      [1:0] in_valid_o,
    input  logic      [1:0] in_ready_i,
    output incoming_t       in_o           [2],
    output logic      [1:0] in_line_valid_o,
    input  logic      [1:0] in_line_ready_i,
    output line_t           in_line_o      [2],

    output logic        tx_valid_o,
    input  logic        tx_ready_i,
    output frame_beat_t tx_o,
    output logic        tx_port_o,

    // By port.
    input  logic        [1:0] rx_valid_i,
    output logic        [1:0] rx_ready_o,
    input  frame_beat_t       rx_i      [2],
    input  port_state_t       ports_i   [2],
    output logic        [1:0] crowded_o,
    input  logic              rx_withdrawn_i,  // as the parser's, for port 0

    output route_t  inspected_o,
    output events_t events_o,
    output events_t more_events_o,  // port 1's, which may come in the same cycle as port 0's
    output logic    quiet_o,        // nothing is being sent
    output logic    idle_o
);
  logic built_valid, built_ready, sealed_valid, sealed_ready, builder_idle, sealer_idle;
  unsealed_t built;
  logic [31:0] crc;
  exit_e exit;
  logic notification_valid, notification_ready;
  notification_t notification;

  nic_frame_builder u_builder (
      .clk_i,
      .rst_i,
      .setup_i,
      .settings_i,
      .valid_i(out_valid_i),
      .ready_o(out_ready_o),
      .packet_i(out_i),
      .line_valid_i(out_line_valid_i),
      .line_ready_o(out_line_ready_o),
      .line_i(out_line_i),
      .notification_valid_i(notification_valid),
      .notification_ready_o(notification_ready),
      .notification_i(notification),
      .valid_o(built_valid),
      .ready_i(built_ready),
      .unsealed_o(built),
      .crc_o(crc),
      .spoilt_valid_o,
      .spoilt_o,
      .inspected_o,
      .idle_o(builder_idle)
  );

  nic_sealer u_sealer (
      .clk_i,
      .rst_i,
      .valid_i(built_valid),
      .ready_o(built_ready),
      .unsealed_i(built),
      .crc_i(crc),
      .valid_o(sealed_valid),
      .ready_i(sealed_ready),
      .beat_o(tx_o),
      .exit_o(exit),
      .idle_o(sealer_idle)
  );

  // The FIFO keeps the receive side's arbitration out of the transmit side's ready signals.
  logic turn_ready, looped_valid, looped_ready, leaves;
  frame_beat_t looped;

  assign leaves = exit inside {ToWire, ToSecondPort};
  assign tx_valid_o = sealed_valid && leaves;
  assign tx_port_o = exit == ToSecondPort;
  assign sealed_ready = leaves ? tx_ready_i : exit != ToLoopback || turn_ready;

  nic_fifo #(
      .T(frame_beat_t),
      .Depth(2)
  ) u_loopback (
      .clk_i,
      .rst_i,
      .valid_i(sealed_valid && exit == ToLoopback),
      .ready_o(turn_ready),
      .item_i (tx_o),
      .valid_o(looped_valid),
      .ready_i(looped_ready),
      .item_o (looped)
  );

  logic [1:0] usable, full[2], overfull[2], sign_valid;
  logic in_idle, notifier_idle, notice;
  sign_t signs[2];
  channel_t notice_channel;
  events_t in_events[2], port_events[2], notifier_events;

  assign usable = {ports_i[1].usable, ports_i[0].usable};

  nic_link_in u_in (
      .looped_valid_i(looped_valid),
      .looped_ready_o(looped_ready),
      .looped_i(looped),
      .holds_requests_i(full[1]),
      .sign_valid_o(sign_valid),
      .sign_o(signs),
      .events_o(in_events),
      .idle_o(in_idle),
      .*
  );

  for (genvar side = 0; side < 2; side++) begin : gen_side
    booking_t builds;
    lines_t queued[2];

    assign builds = '{
            via: out_i[side].via,
            lines: out_ready_o[side] ? out_i[side].payload_bytes[12:6] : '0
        };
    assign queued[0] = side == 0 ? ports_i[0].request_lines : ports_i[0].reply_lines;
    assign queued[1] = side == 0 ? ports_i[1].request_lines : ports_i[1].reply_lines;

    if (HasTwoPorts) begin : gen_loads
      nic_port_loads u_loads (
          .clk_i,
          .rst_i,
          .books_i(booking_i[side]),
          .builds_i(builds),
          .queued_i(queued),
          .usable_i(usable),
          .full_o(full[side]),
          .overfull_o(overfull[side])
      );
    end else begin : gen_no_loads
      logic unused;
      assign {full[side], overfull[side]} = '0;
      assign unused = ^{booking_i[side], builds, queued[0], queued[1]};
    end
  end

  if (HasCongestion) begin : gen_notifier
    nic_notifier u_notifier (
        .clk_i,
        .rst_i,
        .setup_i,
        .valid_i(sign_valid),
        .sign_i(signs),
        .valid_o(notification_valid),
        .ready_i(notification_ready),
        .notification_o(notification),
        .notice_o(notice),
        .notice_channel_o(notice_channel),
        .events_o(notifier_events),
        .idle_o(notifier_idle)
    );
  end else begin : gen_no_notifier
    logic unused;
    assign {notification_valid, notification, notice, notice_channel, notifier_events} = '0;
    assign notifier_idle = 1'b1;
    assign unused = ^{sign_valid, signs[0], signs[1], notification_ready};
  end

  assign traffic_o = '{
          usable: usable,
          full: full[0],
          overfull: overfull[0],
          crowded: crowded_o[Ports-1],
          notice: notice,
          notice_channel: notice_channel
      };

  for (genvar port = 0; port < 2; port++) begin : gen_events
    always_comb begin
      port_events[port] = in_events[port];
      port_events[port][CounterPausesSent] = ports_i[port].sent_pause;
      port_events[port][CounterPausesReceived] = ports_i[port].received_pause;
      port_events[port][CounterPortDrops] = ports_i[port].dropped;
    end
  end

  assign more_events_o = port_events[1];

  always_comb begin
    events_o = port_events[0] | notifier_events;
    events_o[CounterFramesSent] = sealed_valid && sealed_ready && tx_o.last && exit != ToNowhere;
    events_o[CounterSecondPortFrames] = sealed_valid && sealed_ready && tx_o.last && tx_port_o;
  end

  assign quiet_o = builder_idle && sealer_idle;
  assign idle_o  = quiet_o && !looped_valid && in_idle && notifier_idle;
endmodule
