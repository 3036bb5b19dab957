// Packets leave as frames with a right ICRC, or turn round and come in again as they were sent.
// Meanwhile frames arrive by one port: requests in one round, and responses in the next.
module nic_link_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
  import tb_pkg::*;
  import tb_wire_pkg::*;
(
    input logic clk_i
);
  localparam int FirstWireChannel = 3;

  logic rst_i, tx_valid_o, tx_ready_i, tx_port_o, rx_valid, rx_port, quiet_o, idle_o;
  logic [1:0] out_valid_i, out_ready_o, out_line_valid_i, out_line_ready_o;
  logic [1:0] in_valid_o, in_ready_i, in_line_valid_o, in_line_ready_i, spoilt_valid_o;
  spoilt_t spoilt_o;
  setup_t setup_i;
  settings_t settings_i, settings;
  outgoing_t out_i[2];
  read_line_t out_line_i[2];
  incoming_t in_o[2];
  line_t in_line_o[2];
  frame_beat_t tx_o, rx, rx_i[2];
  logic [1:0] rx_valid_i, rx_ready_o, crowded_o;
  logic rx_withdrawn_i = 1'b0;
  booking_t booking_i[2];
  traffic_t traffic_o;
  port_state_t ports_i[2];
  route_t inspected_o;
  events_t events_o, more_events_o;

  // Its idle_o speaks only of packets, whose lines follow a few cycles later.
  logic [3:0] lately_q = '0;
  logic has_lines;

  always @(posedge clk_i) lately_q <= {lately_q[2:0], in_valid_o != '0};
  assign has_lines = in_line_valid_o != '0 || lately_q != '0;

  nic_link u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (
      clk_i, rst_i, idle_o && !has_lines, rx_port ? events_o | more_events_o : events_o
  );
  tb_host u_host (clk_i, setup_i);
  tb_source #(frame_beat_t) u_rx (clk_i, rx_valid, rx_ready_o[rx_port], rx);
  tb_stall #(frame_beat_t) u_tx (clk_i, tx_valid_o, tx_ready_i, tx_o);
  tb_icrc_check u_icrcs (clk_i, tx_valid_o && tx_ready_i, tx_o);

  channel_config_t channels[Channels];
  logic responds, responds_q, in_frame_q = 1'b0, configured = 1'b0;

  assign responds = in_frame_q ? responds_q : is_response(tx_o.data[8*42+:8]);

  // Loopback comes in by port 1, so its rounds are those of that port. The ports count as unusable,
  // and so are never full.
  assign rx_port = round % 4 < 2;
  assign rx_valid_i = 2'(rx_valid) << rx_port;

  // What one side sends is for the other.
  for (genvar side = 0; side < 2; side++) begin : gen_side
    assign {rx_i[side], booking_i[side], ports_i[side]} = {rx, booking_t'(0), port_state_t'(0)};

    tb_packet_source #(1'(side)) u_in (
        clk_i, out_valid_i[side], out_ready_o[side], out_i[side],
        out_line_valid_i[side], out_line_ready_o[side], out_line_i[side]
    );
    tb_scoreboard #(frame_beat_t) u_sent (
        clk_i, tx_valid_o && tx_ready_i && responds == side, tx_o
    );
    tb_sink #(incoming_t) u_packets (clk_i, in_valid_o[1-side], in_ready_i[1-side], in_o[1-side]);
    tb_sink #(line_t) u_lines (
        clk_i, in_line_valid_o[1-side], in_line_ready_i[1-side], in_line_o[1-side]
    );

    always @(posedge clk_i) begin
      for (int left = configured ? 40 : 0; left > 0; left--) begin
        automatic logic uses_rx = round % 2 == side;
        automatic int channel = pick(uses_rx || !rx_port ? FirstWireChannel : 0, UsedChannels - 1);
        automatic logic discard = one_in(10), loops = channel < FirstWireChannel;
        automatic logic echoes = uses_rx && !discard;
        automatic envelope_t envelope = envelope_for(settings, channels[channel]);
        automatic incoming_t packet, care;
        gen_side[side].u_in.send(channel, envelope, int'(settings.mtu), discard);
        u_in.frame = with_icrc(u_in.frame);
        packet = incoming_of(u_in.frame, care);
        packet.port = rx_port;
        count(CounterFramesSent, !discard);
        count(CounterSecondPortFrames, !discard && !loops && u_in.identity.port);
        if (echoes || (loops && !discard)) begin
          count(CounterFramesReceived);
          count(CounterIcrcErrors, u_in.is_bad);
          if (!u_in.is_bad) gen_side[side].u_packets.want(packet, care);
        end
        for (int i = 0; i < lines_in(0, u_in.frame.size()) && !discard; i++) begin
          automatic frame_beat_t beat = beat_of(u_in.frame, i), meaning = meaning_of(beat);
          automatic line_t payload = lanes_in(
              54 + extension_length(packet.opcode), int'(packet.payload_bytes), i
          );
          beat.bad = u_in.is_bad;
          meaning.data &= lanes_in(0, u_in.frame.size() - 4, i);
          if (!loops) gen_side[side].u_sent.want(beat, meaning);
          if (echoes) u_rx.put(beat);
          if ((echoes || loops) && !beat.bad && payload != '0) begin
            gen_side[side].u_lines.want(beat.data, payload);
          end
        end
      end
    end
  end

  always @(posedge clk_i) begin
    configured <= begins;
    if (begins) begin
      settings = pick_settings();
      settings_i <= settings;
      // Every frame is addressed to the card, so that those for the wire can be fed in as well.
      for (int i = 0; i < UsedChannels; i++) begin
        channels[i] = pick_channel(i);
        {channels[i].peer_mac[47:0], channels[i].peer_ip} = {settings.mac, settings.ip};
        if (i < FirstWireChannel) channels[i].flags |= ChannelLoopback;
        u_host.issue(CommandOpenChannel, i, channels[i]);
      end
    end
    if (tx_valid_o && !resetting) begin
      check(!quiet_o, "it is not quiet while it sends");
      if (tx_ready_i) {responds_q, in_frame_q} <= {responds, !tx_o.last};
    end
  end
endmodule
