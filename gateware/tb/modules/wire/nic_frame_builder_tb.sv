// Both sources send packets of every shape, and each frame must match one made a byte at a time. In
// some rounds the requester's lines are kept back until the responder has sent everything.
// Notifications go between them.
module nic_frame_builder_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
  import tb_pkg::*;
  import tb_wire_pkg::*;
(
    input logic clk_i
);
  logic rst_i, valid_o, ready_i, idle_o;
  logic [1:0] valid_i, ready_o, line_valid_i, line_ready_o, spoilt_valid_o;
  spoilt_t spoilt_o;
  setup_t setup_i;
  settings_t settings_i, settings;
  outgoing_t packet_i[2];
  read_line_t line_i[2];
  unsealed_t unsealed_o;
  logic [31:0] crc_o, crc = '1;
  route_t inspected_o;
  logic notification_valid_i, notification_ready_o;
  notification_t notification_i;

  nic_frame_builder u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, idle_o, '0);
  tb_host u_host (clk_i, setup_i);
  tb_stall #(logic [$bits(unsealed_t)+31:0]) u_out (clk_i, valid_o, ready_i, {crc_o, unsealed_o});

  channel_config_t channels[Channels];
  logic [1:0] source, source_q;  // 2: a notification
  logic [7:0] opcode;
  logic configured = 1'b0, in_frame_q = 1'b0;

  assign opcode = unsealed_o.beat.data[8*42+:8];
  assign source = in_frame_q ? source_q : opcode == 8'h81 ? 2'd2 : 2'(is_response(opcode));

  tb_source #(notification_t) u_notify (
      clk_i, notification_valid_i, notification_ready_o, notification_i
  );
  tb_scoreboard #(unsealed_t) u_notified (clk_i, valid_o && ready_i && source == 2, unsealed_o);

  function automatic exit_e exit_of(int channel, logic port);
    return (channels[channel].flags & ChannelLoopback) != '0 ? ToLoopback :
        port ? ToSecondPort : ToWire;
  endfunction

  function automatic unsealed_t care_of(unsealed_t beat);
    unsealed_t care = '1;
    care.beat.bad  = beat.beat.last || beat.has_icrc;
    care.icrc_word = {4{beat.has_icrc}};
    return care;
  endfunction

  function automatic void check_crc();
    bytes_t line;
    line.delete();
    for (int i = 0; i < 64; i++) line.push_back(unsealed_o.beat.data[8*i+:8]);
    if (in_frame_q) for (int i = 0; i < 64; i++) crc = crc_with(crc, line[i]);
    else crc = icrc_state(line, 64);
    check(crc_o == crc, "a beat comes with the CRC up to the end of its line");
  endfunction

  function automatic void notify(int channel, logic port);
    bytes_t frame;
    frame.delete();
    repeat (16) frame.push_back(8'h00);
    frame = frame_of(envelope_for(settings, channels[channel]), 8'h81, '0, frame);
    u_notify.put({port, channel_t'(channel)});
    for (int i = 0; i < 2; i++) begin
      unsealed_t beat = unsealed_of(frame, i, exit_of(channel, port), 1'b0);
      u_notified.want(beat, care_of(beat));
    end
  endfunction

  for (genvar side = 0; side < 2; side++) begin : gen_side
    tb_packet_source #(1'(side)) u_in (
        clk_i, valid_i[side], ready_o[side], packet_i[side],
        line_valid_i[side], line_ready_o[side], line_i[side]
    );
    tb_scoreboard #(unsealed_t) u_board (clk_i, valid_o && ready_i && source == side, unsealed_o);
    tb_scoreboard #(spoilt_t) u_spoilt (clk_i, spoilt_valid_o[side], spoilt_o);

    always @(posedge clk_i) begin
      for (int left = configured ? 30 : 0; left > 0; left--) begin
        automatic int channel = pick(0, UsedChannels - 1);
        automatic logic discard = one_in(8);
        automatic exit_e exit;
        automatic envelope_t envelope = envelope_for(settings, channels[channel]);
        gen_side[side].u_in.send(channel, envelope, int'(settings.mtu), discard);
        exit = discard ? ToNowhere : exit_of(channel, u_in.identity.port);
        if ((discard || u_in.is_bad) && u_in.frame[42] != 8'h2a) begin
          gen_side[side].u_spoilt.want(u_in.identity);
        end
        for (int i = 0; i < lines_in(0, u_in.frame.size()); i++) begin
          automatic unsealed_t beat = unsealed_of(u_in.frame, i, exit, u_in.is_bad);
          gen_side[side].u_board.want(beat, care_of(beat));
        end
      end
    end
  end

  always @(posedge clk_i) begin
    configured <= begins;
    if (begins) begin
      settings = pick_settings();
      settings_i <= settings;
      for (int i = 0; i < UsedChannels; i++) begin
        channels[i] = pick_channel(i);
        if (one_in(3)) channels[i].flags |= ChannelLoopback;
        u_host.issue(CommandOpenChannel, i, channels[i]);
      end
    end
    gen_side[0].u_in.u_lines.held = round % 3 == 0 && gen_side[1].u_board.items.size() != 0;
    if (configured) repeat (8) notify(pick(0, UsedChannels - 1), one_in(2));
    if (valid_o && ready_i && !resetting) begin
      check_crc();
      source_q   <= source;
      in_frame_q <= !unsealed_o.beat.last;
    end
    if (is_inspected(setup_i, CommandInspectChannel)) begin
      automatic channel_config_t record = channels[channel_t'(setup_i.index)];
      check(inspected_o.ip == record.peer_ip && inspected_o.qp == record.peer_qp[23:0],
            "it shows the inspected route");
    end
  end
endmodule
