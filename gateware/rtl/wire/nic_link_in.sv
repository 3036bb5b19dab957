// The receiving half of the link. Each port has a parser and buffers of its own, so that neither
// waits for the other, and their packets are joined afterwards: responses for the requester (0),
// and requests for the responder (1). Frames of loopback channels come in by the last port.
module nic_link_in
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
(
    input logic      clk_i,
    input logic      rst_i,
    input settings_t settings_i,

    input  logic        [1:0] rx_valid_i,
    output logic        [1:0] rx_ready_o,
    input  frame_beat_t       rx_i          [2],
    input  logic              rx_withdrawn_i,
    input  logic              looped_valid_i,
    output logic              looped_ready_o,
    input  frame_beat_t       looped_i,

    input  logic      [1:0] holds_requests_i,    // by port
    output logic      [1:0] in_valid_o,
    input  logic      [1:0] in_ready_i,
    output incoming_t       in_o            [2],
    output logic      [1:0] in_line_valid_o,
    input  logic      [1:0] in_line_ready_i,
    output line_t           in_line_o       [2],

    // By port.
    output logic    [1:0] sign_valid_o,
    output sign_t         sign_o      [2],
    output logic    [1:0] crowded_o,
    output events_t       events_o    [2],
    output logic          idle_o
);
  // By side, and then by port.
  logic [Ports-1:0] valid[2], ready[2], line_valid[2], line_ready[2];
  incoming_t packets[2][Ports];
  line_t lines[2][Ports];
  logic [Ports-1:0] idle;

  assign idle_o = &idle;

  for (genvar port = 0; port < Ports; port++) begin : gen_port
    logic arrived_valid;
    frame_beat_t arrived;

    if (port == Ports - 1) begin : gen_loopback
      logic from_loopback;

      assign arrived = from_loopback ? looped_i : rx_i[port];

      nic_arbiter #(
          .Inputs(2)
      ) u_arrivals (
          .clk_i,
          .rst_i,
          .valid_i ({looped_valid_i, rx_valid_i[port]}),
          .ready_o ({looped_ready_o, rx_ready_o[port]}),
          .valid_o (arrived_valid),
          .ready_i (1'b1),
          .choice_o(from_loopback),
          .last_i  (arrived.last)
      );
    end else begin : gen_wire_only
      assign arrived_valid = rx_valid_i[port];
      assign arrived = rx_i[port];
      assign rx_ready_o[port] = 1'b1;
    end

    logic parsed_valid, is_response, is_payload, is_marked, is_notification, last, good;
    logic parser_idle;
    logic [1:0] overflow, crowded, buffer_idle;
    line_t data;
    incoming_t packet;
    events_t parser_events;

    nic_frame_parser #(
        .Port(1'(port))
    ) u_parser (
        .clk_i,
        .rst_i,
        .settings_i,
        .valid_i(arrived_valid),
        .beat_i(arrived),
        .withdrawn_i(port == 0 && rx_withdrawn_i),
        .valid_o(parsed_valid),
        .is_response_o(is_response),
        .is_payload_o(is_payload),
        .is_marked_o(is_marked),
        .is_notification_o(is_notification),
        .data_o(data),
        .last_o(last),
        .good_o(good),
        .packet_o(packet),
        .events_o(parser_events),
        .idle_o(parser_idle)
    );

    // Responses have a buffer of their own, so that they never wait behind requests.
    for (genvar side = 0; side < 2; side++) begin : gen_side
      nic_receive_buffer u_buffer (
          .clk_i,
          .rst_i,
          .valid_i(parsed_valid && !is_notification && is_response == (side == 0)),
          .is_payload_i(is_payload),
          .data_i(data),
          .last_i(last),
          .good_i(good),
          .packet_i(packet),
          .valid_o(valid[side][port]),
          .ready_i(ready[side][port]),
          .packet_o(packets[side][port]),
          .line_valid_o(line_valid[side][port]),
          .line_ready_i(line_ready[side][port]),
          .line_o(lines[side][port]),
          .crowded_o(crowded[side]),
          .overflow_o(overflow[side]),
          .idle_o(buffer_idle[side])
      );
    end

    assign sign_valid_o[port] = parsed_valid && last && good && (is_marked || is_notification);
    assign sign_o[port] = '{
            kind: is_notification ? Notified : is_response ? MarkedResponse : MarkedRequest,
            qp: packet.qp,
            source_ip: packet.source_ip
        };
    assign crowded_o[port] = |crowded;
    assign idle[port] = parser_idle && &buffer_idle;

    always_comb begin
      events_o[port] = parser_events;
      events_o[port][CounterOverflows] = |overflow;
    end
  end

  if (HasTwoPorts) begin : gen_two_ports
    for (genvar side = 0; side < 2; side++) begin : gen_side
      nic_receive_merge u_merge (
          .clk_i,
          .rst_i,
          .holds_i(side == 1 ? holds_requests_i : '0),
          .valid_i(valid[side]),
          .ready_o(ready[side]),
          .packet_i(packets[side]),
          .line_valid_i(line_valid[side]),
          .line_ready_o(line_ready[side]),
          .line_i(lines[side]),
          .valid_o(in_valid_o[side]),
          .ready_i(in_ready_i[side]),
          .packet_o(in_o[side]),
          .line_valid_o(in_line_valid_o[side]),
          .line_ready_i(in_line_ready_i[side]),
          .line_o(in_line_o[side])
      );
    end
  end else begin : gen_one_port
    for (genvar side = 0; side < 2; side++) begin : gen_side
      assign {in_valid_o[side], in_o[side]} = {valid[side], packets[side][0]};
      assign {in_line_valid_o[side], in_line_o[side]} = {line_valid[side], lines[side][0]};
      assign {ready[side], line_ready[side]} = {in_ready_i[side], in_line_ready_i[side]};
    end
    assign rx_ready_o[1] = 1'b1;
    assign {sign_valid_o[1], sign_o[1], crowded_o[1], events_o[1]} = '0;

    logic unused;
    assign unused = ^{rx_valid_i[1], rx_i[1], holds_requests_i};
  end
endmodule
